"""Commands that learn from a table."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from ...trainer.errors import InputError
from ...trainer.support.files import check_outputs, write_file
from .option_groups import DataFile, Reading
from .options import Board, Compiler, Json, Learning, MaxFlash, MaxInstructions, Optimize, Report, emit

Features = Annotated[list[str] | None, Option(metavar="A,B", help="Use exactly these columns.")]


def schema(
    data: DataFile,
    reading: Reading,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Default: standard output.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Draft a schema file to edit: units, ranges, missing codes.

    Example: firmfit schema patients.csv -o schema.toml
    """
    from ...trainer.data.drafting import draft_schema
    from ..reports.blocks import Paragraph

    if output and output.is_file() and output.stat().st_size:
        raise InputError(f"{output} exists, and may hold your edits. Remove it, or name another file.")
    text = draft_schema(reading.table(data))
    if output:
        write_file(output, text)
    message = f"Wrote {output}. Edit it, and pass it to train with --schema." if output else text
    emit(as_json, {"schema": text}, [Paragraph(message)])


def rank(data: DataFile, learning: Learning, reading: Reading, as_json: Json = False) -> None:
    """Rank the columns by how well each one separates the classes.

    Example: firmfit rank patients.csv --target died
    """
    from ...trainer.methods import ranking
    from ..reports.train_report import dataset_blocks, ranking_grid

    dataset = learning.dataset(reading.table(data))
    ranked = ranking.rank(dataset)
    content = {"features": list(map(asdict, ranked)), "rows": len(dataset), "left_out": dataset.left_out}
    emit(as_json, content, [*dataset_blocks(dataset), ranking_grid(ranked)])


def train(
    data: DataFile,
    learning: Learning,
    reading: Reading,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    name: Annotated[str | None, Option(help="Prefixes the C. Default: the stem of the model file.")] = None,
    method: Annotated[
        Literal["auto", "rank", "owod", "owod-fitted", "additive"], Option(help="See docs/methods.md.")
    ] = "auto",
    features: Features = None,
    top: Annotated[
        int | None, Option(min=1, metavar="K", help="Keep the best K columns. Default: cross-validated.")
    ] = None,
    like: Annotated[
        Path | None, Option(metavar="MODEL", help="Keep this model's name, fields, scales and codes.")
    ] = None,
    cutoff: Annotated[
        Literal["fitted", "five-percent"] | None, Option(help="The cut-off of --method owod.")
    ] = None,
    min_recall: Annotated[
        float | None, Option(metavar="R", help="Set the threshold to find this share of positives.")
    ] = None,
    max_flash: MaxFlash = None,
    max_instructions: MaxInstructions = None,
    board: Board = None,
    cc: Compiler = None,
    optimize: Optimize = None,
    as_json: Json = False,
) -> None:
    """Fit a model, cross-validate it and save it.

    Example: firmfit train patients.csv --target died --max-flash 512 -o heart.json
    """
    from ...trainer.fitting import training
    from ..checks.budgets import Budget
    from ..reports.blocks import Paragraph
    from ..reports.terminal import progress_display
    from ..reports.train_report import input_rows, training_blocks

    if sum(option is not None for option in (features, top, like)) > 1:
        raise InputError("Give only one of --features, --top and --like.")
    check_outputs([output], [data, learning.schema])
    budget = (
        Budget(max_flash, max_instructions, board, cc, optimize) if max_flash or max_instructions else None
    )
    dataset = learning.dataset(reading.table(data), features, like)
    with progress_display() as progress:
        trained = training.train(
            dataset,
            name=name or (None if like else output.stem),
            method=method,
            top=top,
            cutoff=cutoff,
            min_recall=min_recall,
            optimize=optimize,
            admit=budget.admit if budget else None,
            progress=progress,
        )
    model = trained.model
    model.save(output)
    blocks, cost = training_blocks(trained, dataset), budget.cost_of(model) if budget else None
    if cost:
        counted = f" and at most {cost.instructions_max:,} instructions" if cost.instructions_max else ""
        blocks += [
            Paragraph(
                f"\nMeasured: {cost.flash_bytes:,} bytes of flash{counted}, optimised for {cost.optimize}."
            )
        ]
    content = {
        "model": str(output),
        "method": model.origin.method,
        "settings": model.origin.settings,
        "fingerprint": f"{model.fingerprint:08X}",
        "rows": len(dataset),
        "inputs": input_rows(trained),
        "metrics": {name: trained.metrics.get(name) for name in dataset.task.metric_names},
        "intervals": trained.intervals,
        "metrics_without_min_recall": trained.usual_metrics or None,
        "baseline": trained.baseline,
        "threshold": model.head.threshold,
        "bound": model.certificate.error,
        "score_iqr": model.origin.score_iqr,
        "cost": asdict(cost) if cost else None,
        "left_out": dataset.left_out,
        "notes": dataset.notes,
        "warnings": model.origin.warnings,
        "schema_suggestions": trained.suggestions,
    }
    emit(as_json, content, [*blocks, Paragraph(f"\nWrote {output}. Next: firmfit verify {output}", "good")])


def compare(
    data: DataFile,
    learning: Learning,
    reading: Reading,
    features: Features = None,
    holdout: Annotated[
        float, Option(metavar="SHARE", help="Set this share of rows aside, and score it once.")
    ] = 0,
    board: Board = None,
    cc: Compiler = None,
    optimize: Optimize = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Set firmfit's methods beside scikit-learn's, on the same folds.

    Example: firmfit compare patients.csv --target died --report compare.html
    """
    from ...trainer.evaluation import comparing
    from ..checks.budgets import measure_costs
    from ..reports import evaluate_report
    from ..reports.html_page import html_page
    from ..reports.terminal import progress_display
    from ..toolchain.boards import find_board
    from ..toolchain.compilers import find_compiler

    check_outputs([report], [data, learning.schema])
    target = find_board(board)
    place = f"{target.name} ({target.cpu}, {find_compiler(target, cc).name})"
    dataset = learning.dataset(reading.table(data), features)
    with progress_display() as progress:
        found = comparing.compare(dataset, holdout=holdout, progress=progress)
        models = {contender.name: contender.model for contender in found.contenders if contender.model}
        costs = measure_costs(models, board, cc, optimize, progress)
    blocks = evaluate_report.comparison_blocks(dataset, found, costs, place)
    if report:
        facts = {"data": data.name, "SHA-256": dataset.digest, "seed": learning.seed}
        write_file(
            report,
            html_page(
                f"Models compared on {data.name}",
                blocks + evaluate_report.compared_models_blocks(found),
                facts,
            ),
        )
    emit(as_json, evaluate_report.comparison_object(found, costs), blocks)
