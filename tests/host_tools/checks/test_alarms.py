"""An alarm on a device: verify, profile and the budgets."""

from xml.etree import ElementTree

import pytest

from alarm_models import RULES, table_model, walker_with_alarm, with_alarm
from firmfit.codegen.header import header
from firmfit.codegen.stages.alarm.sequences import Sequences
from firmfit.host_tools import Budget, profile, verify
from firmfit.host_tools.checks import choosing
from firmfit.trainer.fitting.admission import Refusal
from firmfit.trainer.signals.alarm import AlarmState
from level_models import recording, two_classes
from mutants import planted
from support import need, need_board

pytestmark = pytest.mark.usefixtures("short_test_signals")


def _verify(model, text, folder, **options):
    """The self-test is made to pass, so that what fails is the comparison over the link."""
    need("gcc")
    (folder / "random.h").write_text(f"{text}\n#define random_self_test() 1\n")
    return verify(model, board="native", cc="gcc", optimize="size", header=folder / "random.h", **options)


@pytest.mark.parametrize("rule", RULES)
def test_the_made_sequences_reach_every_state(rule):
    model = table_model(*rule)
    sequences = Sequences(model, model.alarm)
    reached = {
        state for each in sequences.for_verify() for state in sequences.states(each.labels, each.skipped)
    }
    needed, last, refractory = rule
    # The condition lapses and holds again within two results, unless it needs one of them or all.
    soonest = last + 1 if needed in (1, last) else 2
    assert reached == set(AlarmState) - ({AlarmState.HELD} if refractory <= soonest else set())


@pytest.mark.parametrize(
    ("board", "make", "rule"),
    [
        ("microbit", table_model, (128, 255, 2**31 - 1)),
        ("uno", table_model, (2, 9, 65_536)),
        ("uno", lambda *rule: with_alarm(two_classes(), *rule), (9, 17, 40)),
        ("native", walker_with_alarm, (1, 4, 600)),
    ],
)
def test_a_generated_alarm_passes(board, make, rule):
    need_board(board)
    found = verify(make(*rule), board=board)
    assert found.passed, found
    assert found.alarm.made > rule[1]
    assert found.as_dict()["alarm_refractory_cut_short"] == (rule[2] > 100_000)


@pytest.mark.parametrize(
    ("rule", "right", "wrong"),
    [
        ((3, 5, 20), "positives >= RANDOM_ALARM_NEEDED", "positives > RANDOM_ALARM_NEEDED"),
        ((3, 5, 20), "newest = 0x100u", "newest = 0x40u"),
        ((3, 5, 20), "missing > (RANDOM", "missing >= (RANDOM"),
        ((3, 5, 20), "if (label == (uint8_t)RANDOM_NO_RESULT) {", "if (0) {"),
        ((3, 5, 20), "alarm->wait = RANDOM_ALARM_REFRACTORY", "alarm->wait = RANDOM_ALARM_REFRACTORY + 1u"),
        ((3, 5, 20), "byte < sizeof(*alarm)", "byte < sizeof(*alarm) - 1u"),
        (
            (3, 5, 10**9),
            "alarm->wait = RANDOM_ALARM_REFRACTORY",
            "alarm->wait = RANDOM_ALARM_REFRACTORY - 1u",
        ),
        ((3, 5, 10**9), "uint32_t wait;", "uint16_t wait;"),
        ((9, 254, 0), "(byte == 63u)", "(byte == 62u)"),
        ((4, 4, 0), "if (positives != RANDOM_ALARM_NEEDED) {", "{"),
        ((1, 4, 0), "if (answer_for != 0u) {", "{"),
    ],
)
def test_a_mistake_in_the_alarm_fails(tmp_path, rule, right, wrong):
    model = table_model(*rule)
    found = _verify(model, planted(header(model), right, wrong), tmp_path)
    assert (found.fault, found.mismatches) == ("firmware", 0)
    assert found.alarm.mismatches


FOLLOWS = "(void)random_alarm_follow(&state->alarm, result->label);"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (FOLLOWS, ""),
        (FOLLOWS, f"if (result->label != RANDOM_NO_RESULT) {{ {FOLLOWS} }}"),
        (FOLLOWS, f"if (windows == 0u) {{ {FOLLOWS} }}"),
        (FOLLOWS, f"state->alarm.raised = 0u; {FOLLOWS}"),
        ("state->alarm, result->label)", "state->alarm, result->label != 0u)"),
        ("alarm->raised++;", "alarm->raised = 1u;"),
        ("state->alarm.raised = 0u;", ""),
    ],
)
def test_a_mistake_between_push_and_the_alarm_fails(tmp_path, right, wrong):
    model = with_alarm(two_classes(), 30, 40, 1000)  # which no test signal would raise by itself
    found = _verify(model, planted(header(model), right, wrong), tmp_path)
    assert (found.fault, found.mismatches) == ("firmware", 0)
    assert found.alarm.mismatches


@pytest.mark.parametrize(("needed", "first_window", "windows", "alarms"), [(3, 150, 3, 1), (4, 1, 1, 0)])
def test_the_few_windows_that_are_sent_include_an_alarm(monkeypatch, needed, first_window, windows, alarms):
    """Window n has the samples 2n - 2 to 2n + 1. So 50 and 51 are positive, and so are 150 to 152."""
    monkeypatch.setattr(choosing, "_SECONDS", 0)
    low, high = (100, "low"), (3000, "high")
    table = recording((*low, 100), (*high, 2), (*low, 198), (*high, 4), (*low, 100))
    found = verify(with_alarm(two_classes(), needed, 4), table, board="native").as_dict()
    (sent,) = found["recordings"]
    assert found["passed"]
    assert (sent["first_window"], sent["windows"], found["alarms_in_data"]) == (first_window, windows, alarms)


def test_a_header_from_before_the_alarm_is_another_model(tmp_path):
    model = table_model(2, 3)
    assert _verify(model, header(model.model_copy(update={"alarm": None})), tmp_path).fault == "model"


def test_the_reports_name_the_first_wrong_state(tmp_path):
    model = table_model(2, 3)
    text = planted(header(model), "missing > (RANDOM", "missing >= (RANDOM")
    found = _verify(
        model, text, tmp_path, junit=tmp_path / "verify.xml", save_failures=tmp_path / "failed.csv"
    )
    assert _verify(model, text, tmp_path, data=tmp_path / "failed.csv").alarm.mismatches
    # After one missing result and an answer, two of the next three could still be positive.
    assert found.as_dict()["alarm_examples"][0] == {
        "place": 'number 2 of the made-up results for "no signal"',
        "device": "no_signal",
        "reference": "quiet",
    }
    case = ElementTree.parse(tmp_path / "verify.xml").find(".//testcase[@name='alarm equals the reference']")
    assert "device:    no_signal" in case.find("failure").text


@pytest.mark.parametrize(("board", "unit"), [("microbit", "instructions"), ("uno", "cycles")])
def test_profile_and_the_budget_count_a_table_models_alarm(board, unit):
    need_board(board)
    model = table_model(9, 17, 300)
    plain = profile(model.model_copy(update={"alarm": None}), board=board).as_dict()
    found = profile(model, board=board).as_dict()
    of_alarm = found[f"alarm_{unit}_max"]
    assert found["max_is_bound"]
    assert 20 < found[f"{unit}_mean"] - plain[f"{unit}_mean"] <= of_alarm < 100
    assert found[f"{unit}_max"] == plain[f"{unit}_max"] + of_alarm
    assert 100 < found["flash_bytes"] - plain["flash_bytes"] < 250
    # A ring of 5 bytes, its place, two counts, the state and 16 bits of time; padded to those on Arm.
    assert found["ram_bytes"] == {"microbit": 12, "uno": 11}[board]
    if board == "microbit":
        budget = Budget(max_instructions=found["instructions_max"] - 1)
        assert isinstance(budget.admit(model), Refusal)
        (cost,) = budget.costs[model.fingerprint]
        assert (cost.flash_bytes, cost.ram_bytes) == (found["flash_bytes"], found["ram_bytes"])
        assert cost.instructions_max == found["instructions_max"]


def test_profile_counts_a_signal_models_alarm():
    plain, found = profile(two_classes()), profile(with_alarm(two_classes(), 2, 3, 30))
    assert 20 < found.instructions_mean - plain.instructions_mean < 70
    assert 100 < found.flash_bytes - plain.flash_bytes < 250
    assert found.ram_bytes == plain.ram_bytes + 12  # five bytes and a count, padded to words
