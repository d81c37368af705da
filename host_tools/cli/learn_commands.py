"""Commands that learn from a table or from recordings."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option, echo

from ...trainer.errors import InputError
from ...trainer.support.files import check_outputs, write_file
from .labelled import load_labelled
from .option_groups import AlarmGroup, DatasetGroup, SignalGroup, TableGroup
from .options import (
    BoardName,
    CompilerName,
    DataFile,
    Json,
    MaxFlash,
    MaxInstructions,
    MaxRam,
    MinRecall,
    Optimize,
    OutputFile,
    Report,
)
from .printing import print_report

if TYPE_CHECKING:  # slow to import
    from ..checks.budgets import Budget

Features = Annotated[list[str] | None, Option(metavar="A,B", help="Use exactly these columns.")]


def schema(
    data: DataFile,
    table_options: TableGroup,
    output: OutputFile = None,
    as_json: Json = False,
) -> None:
    """Draft a schema file to edit: units, ranges, missing codes.

    Example: firmfit schema patients.csv -o schema.toml
    """
    from ... import trainer
    from ..reports.blocks import Paragraph

    if output and output.is_file() and output.stat().st_size:
        raise InputError(f"{output} exists, and may hold your edits. Remove it, or name another file.")
    text = trainer.draft_schema(table_options.read(data))
    if output:
        write_file(output, text)
    message = f"Wrote {output}. Edit it, and pass it to train with --schema." if output else text
    print_report(as_json, {"schema": text}, [Paragraph(message)])


def rank(
    data: DataFile, dataset_options: DatasetGroup, table_options: TableGroup, as_json: Json = False
) -> None:
    """Rank the columns by how well each one separates two classes.

    Example: firmfit rank patients.csv --target died
    """
    from ... import trainer
    from ..reports.train_report import dataset_blocks, ranking_grid

    dataset = dataset_options.load(table_options.read(data))
    ranked = trainer.rank(dataset)
    content = {"features": list(map(asdict, ranked)), "rows": len(dataset), "left_out": dataset.left_out}
    print_report(as_json, content, [*dataset_blocks(dataset), ranking_grid(ranked)])


def train(
    data: DataFile,
    dataset_options: DatasetGroup,
    signal_options: SignalGroup,
    alarm_options: AlarmGroup,
    table_options: TableGroup,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    name: Annotated[str | None, Option(help="Prefixes the C. Default: the stem of the model file.")] = None,
    method: Annotated[
        Literal["auto", "rank", "owod", "owod-fitted", "additive", "trees", "network"],
        Option(help="See docs/methods.md."),
    ] = "auto",
    features: Features = None,
    top: Annotated[
        int | None, Option(min=1, metavar="K", help="Keep the best K features. Default: cross-validated.")
    ] = None,
    stride: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Read every Nth sample: 1, 2, 4, 8 or 16. Default: 1, or what suits --max-instructions.",
        ),
    ] = None,
    like: Annotated[
        Path | None, Option(metavar="MODEL", help="Keep this model's name, fields, scales, codes and budget.")
    ] = None,
    cutoff: Annotated[
        Literal["fitted", "five-percent"] | None, Option(help="The cut-off of --method owod.")
    ] = None,
    min_recall: MinRecall = None,
    max_flash: MaxFlash = None,
    max_instructions: MaxInstructions = None,
    max_ram: MaxRam = None,
    board: BoardName = None,
    cc: CompilerName = None,
    optimize: Optimize = None,
    as_json: Json = False,
) -> None:
    """Fit a model, cross-validate it and save it.

    Example: firmfit train patients.csv --target died --max-flash 512 -o heart.json

    Example: firmfit train wrist.csv --target activity --rate 50 --window 2s --group subject -o wrist.json
    """
    from ... import host_tools, trainer
    from ..checks.cost import check_measurable, cost_as_it_is
    from ..reports.blocks import Paragraph, warnings
    from ..reports.terminal import progress_display
    from ..reports.trainings import training_report
    from ..toolchain.room import room_warnings

    if features is not None and (top is not None or like is not None):
        raise InputError("Give only one of --features, --top and --like.")
    check_outputs([output], [data, dataset_options.schema])
    budget = _budget(host_tools.Budget(max_flash, max_instructions, board, cc, optimize, max_ram), like)
    if budget:
        board = budget.board
    names_tools = board is not None or cc is not None
    if names_tools:
        check_measurable(board, cc)
    if not name and not like:
        name = output.stem
    has_alarm = alarm_options != AlarmGroup()
    with progress_display() as progress:
        dataset = load_labelled(
            data, table_options, dataset_options, signal_options, features, like, output, progress, has_alarm
        )
        trained = trainer.train(
            dataset,
            name=name,
            method=method,
            top=top,
            stride=stride,
            cutoff=cutoff,
            min_recall=min_recall,
            **vars(alarm_options),
            optimize=optimize,
            admit=budget.admit if budget else None,
            progress=progress,
        )
    trained.model.save(output)
    cost = None
    if budget:
        cost = budget.cost_of(trained.model)
    elif names_tools:
        cost = cost_as_it_is(trained.model, board, cc, optimize)
    content, blocks = training_report(trained, dataset, cost)
    if names_tools:
        too_large = room_warnings(trained.model, board, cc, cost.optimize if cost else optimize)
        content["warnings"] = [*trained.model.origin.warnings, *too_large]
        blocks += warnings(too_large)
    closing = Paragraph(f"\nWrote {output}. Next: firmfit verify {output}", "good")
    print_report(as_json, {"model": str(output), **content}, [*blocks, closing])


def _budget(given: "Budget", like: Path | None) -> "Budget | None":
    """The given limits, or else the old model's. It says which at once, to explain one that cannot be met."""
    old = given.of(like) if like else None
    if old is None:
        return given if given.limits else None
    kept = given if given.limits else old
    budget = replace(kept, board=given.board or old.board, cc=given.cc, optimize=given.optimize)
    if budget.words == old.words:
        echo(f"Keeping the old model's budget: {old.words}. Limits that you give replace it.", err=True)
    else:
        echo(f"The budget is {budget.words}, in place of the old model's {old.words}.", err=True)
    return budget


def compare(
    data: DataFile,
    dataset_options: DatasetGroup,
    signal_options: SignalGroup,
    table_options: TableGroup,
    features: Features = None,
    holdout: Annotated[
        float, Option(metavar="SHARE", help="Set this share of rows aside, and score it once.")
    ] = 0,
    board: BoardName = None,
    cc: CompilerName = None,
    optimize: Optimize = None,
    report: Report = None,
    as_json: Json = False,
) -> None:
    """Set firmfit's methods beside scikit-learn's, on the same folds.

    Example: firmfit compare patients.csv --target died --report compare.html
    """
    from ... import host_tools, trainer
    from ...trainer.fitting.workers import import_everywhere
    from ..checks.cost import check_measurable
    from ..reports.terminal import progress_display
    from ..toolchain.compilers import describe_tools

    check_outputs([report], [data, dataset_options.schema])
    check_measurable(board, cc)
    tools = describe_tools(board, cc)
    import_everywhere("firmfit.trainer.evaluation.comparing")
    from ..reports.compare_report import comparison_blocks, comparison_object, comparison_page

    with progress_display() as progress:
        dataset = load_labelled(
            data, table_options, dataset_options, signal_options, features, None, report, progress
        )
        found = trainer.compare(dataset, holdout=holdout, progress=progress)
        models = {contender.name: contender.model for contender in found.contenders if contender.model}
        costs = host_tools.measure_costs(models, board, cc=cc, optimize=optimize, progress=progress)
    if report:
        write_file(report, comparison_page(dataset, found, costs, tools, data.name))
    print_report(as_json, comparison_object(found, costs), comparison_blocks(dataset, found, costs, tools))
