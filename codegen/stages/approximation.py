"""What the certificate of an import says about its source, whatever its head."""

from ...trainer.model.model import Model


def source_claims(model: Model) -> list[str]:
    if not model.approximation:
        return []
    return [
        "E also holds against the model that this one was exported from, whose curves are straight lines here.",
        f"That accounts for about {model.approximation:.3g} of E, which was computed when it was exported.",
    ]
