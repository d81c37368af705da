"""What a header's opening comment says of the model's making. The training rows' quantiles stay out of it."""

from ..trainer.model.origin import Origin
from .c.identifiers import SIGNIFICANT
from .interface import Interface


def provenance(origin: Origin, interface: Interface) -> list[str]:
    """A paragraph each for the method, the data and the accuracy."""
    return [_method(origin), _data(origin, "windows" if interface.samples else "rows"), _accuracy(origin)]


def _method(origin: Origin) -> str:
    settings = ", ".join(f"{name}={value}" for name, value in sorted(origin.settings.items()))
    method = f'Method: "{origin.method}", in firmfit {origin.version}'
    return f"{method}, with {settings}." if settings else f"{method}."


def _data(origin: Origin, things: str) -> str:
    if origin.data_sha256 is None:
        return f"Data: {origin.rows:,} {things} were given when it was exported. Their hash was not recorded."
    if origin.is_imported:
        return (
            f"Data: {origin.rows:,} {things} were given to import, with SHA-256 {origin.data_sha256}. "
            "They set the inputs' ranges and steps. Whether it was trained on them is not known."
        )
    return f"Data: {origin.rows:,} {things}, with SHA-256 {origin.data_sha256}."


def _accuracy(origin: Origin) -> str:
    if not origin.metrics:
        return "Cross-validated: no. firmfit has not measured this model's accuracy."
    figures = ", ".join(f"{name} {value:.3f}" for name, value in sorted(origin.metrics.items()))
    return f"Cross-validated: {figures}."


def warnings(origin: Origin, interface: Interface) -> list[str]:
    found = [f"Warning from training: {warning}" for warning in origin.warnings]
    fields = [*interface.fields, *interface.samples.fields] if interface.samples else interface.fields
    names = [name for field in fields for name in field.constants]
    if len({name[:SIGNIFICANT] for name in names}) < len(names):
        found.append(
            f"Warning: some macros differ only after {SIGNIFICANT} characters, which is all that C99 and MISRA "
            "rule 5.4 count on. If that matters to you, shorten the name of the model or of its columns."
        )
    return found
