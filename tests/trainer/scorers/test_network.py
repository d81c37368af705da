"""The network's float form, its integer form, and the certificate between them."""

import warnings
from itertools import product

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from firmfit.host_tools import verify
from firmfit.trainer import Model
from firmfit.trainer.errors import InputError
from firmfit.trainer.heads.largest import Classes, LargestHead
from firmfit.trainer.heads.softmax import Softmax
from firmfit.trainer.heads.value import Quantity, ValueHead
from firmfit.trainer.inputs.input import Input
from firmfit.trainer.model.float_model import FloatModel
from firmfit.trainer.model.origin import Origin
from firmfit.trainer.model.quantising import quantise
from firmfit.trainer.scorers import IntegerNetwork, Network
from firmfit.trainer.scorers.network.feeds import IntegerRamp, IntegerTable, Ramp, Table
from firmfit.trainer.scorers.network.layers import IntegerLayer, Layer
from json_numbers import changed, places
from random_models import any_bits
from random_networks import random_network

PULSE = Input(name="pulse", type="int16", low=30, high=230)
DOSE = Input(name="dose", type="int16", low=0, high=90, exponent=-1)
WARD = Input(name="ward", type="int16", low=0, high=2, categories={"a": 0, "b": 1, "c": 2})
SMALL = [PULSE, DOSE, WARD]
# Every position of each, with that of a missing value and of an unknown category.
EVERYTHING = np.array(list(product(range(-1, 201), range(-1, 91), range(-1, 4)))).T


def _small(hidden, outputs=1, seed=0):
    network = random_network(np.random.default_rng(seed), SMALL, outputs, hidden)
    return network, next(network.quantise(SMALL, 0))


def _decoded(inputs, positions):
    return [input.decode(at) for input, at in zip(inputs, positions, strict=True)]


def _value_model(network, inputs, exponent=-2, bits=None):
    random = np.random.default_rng(0)
    values = _decoded(inputs, [random.integers(input.span + 1, size=200) for input in inputs])
    head = ValueHead(quantity=Quantity(exponent=exponent))
    fitted = FloatModel(inputs, network, head, [input.name for input in inputs], bits)
    return quantise(fitted, values, name="m", columns=[], origin=Origin(method="random"))


def _assert_certified(model):
    records = any_bits(model, 2000)
    assert model.largest_error(records, model.reference(records)) <= model.certificate.error


def test_the_float_form_by_hand():
    network = Network(
        feeds=[Ramp(low=60, high=100, fill=70), Table(rows=[[0], [1], [4], [2], [3]])],
        layers=[Layer(weights=[[4, 1], [-8, 0]], biases=[-2, 4]), Layer(weights=[[1, 10]], biases=[0.5])],
    )
    pulse, ward = np.array([80, 200, 40, np.nan, 90]), np.array([1, 2, 0, 3, np.nan])
    # The hidden units are 1 and 0; 6 and 0; 0 and 4; 1 and 2; 4 and 0.
    assert network.score([pulse, ward]).tolist() == [1.5, 6.5, 40.5, 21.5, 4.5]
    assert network.scaled(2, 1).score([pulse, ward]).tolist() == [4, 14, 82, 44, 10]


def test_the_integer_form_by_hand():
    ramp = IntegerRamp(first=10, length=20, shift=-2, missing=7)
    table = IntegerTable(rows=[[0], [9], [0], [0], [5]])
    layers = [
        IntegerLayer(weights=[[100, -50]], biases=[-40], shift=3),
        IntegerLayer(weights=[[-3]], biases=[1], shift=1),
    ]
    network = IntegerNetwork(bits=0, feed_bits=8, feeds=[ramp, table], layers=layers)
    # The sums are 1550, 8000, -450 and 450, the levels 153, 960, -97 and 16, and the activations 9, 60, 0 and 1.
    assert network.score([np.array([15, 99, 3, -1]), np.array([1, 0, 1, -1])]).tolist() == [-13, -89, 1, -1]
    assert network.peak([PULSE, WARD]) == 90


@pytest.mark.parametrize("hidden", [(), (12,), (32, 16), (10, 10, 10)])
def test_it_scores_and_labels_as_scikit_learn_does(hidden):
    random = np.random.default_rng(0)
    X = random.normal(size=(4000, 8)).round(3).clip(-4, 4)
    y = np.digitize(X[:, 0] * X[:, 1] + X[:, 2] + random.normal(0, 0.3, len(X)), [-0.5, 0.5])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        peer = MLPClassifier(hidden, solver="lbfgs", max_iter=40, random_state=0).fit(X[:1000], y[:1000])
    weights, biases = [matrix.T for matrix in peer.coefs_], list(peer.intercepts_)
    # A ramp from -4 to 4 gives (x + 4) / 8.
    biases[0] = biases[0] - 4 * weights[0].sum(axis=1)
    weights[0] = 8 * weights[0]
    layers = [Layer(weights=own.tolist(), biases=bias) for own, bias in zip(weights, biases, strict=True)]
    network = Network(feeds=[Ramp(low=-4, high=4, fill=0)] * 8, layers=layers)
    chances = np.exp(network.score(X.T))
    np.testing.assert_allclose(chances / chances.sum(axis=1, keepdims=True), peer.predict_proba(X), atol=1e-9)

    inputs = [Input(name=f"x{index}", type="int16", low=-9000, high=9000, exponent=-3) for index in range(8)]
    head = LargestHead(classes=Classes(names=list("abc")), calibration=Softmax(slope=1, offsets=[0] * 3))
    model = quantise(FloatModel(inputs, network, head), X.T, name="m", columns=[], origin=Origin(method="m"))
    assert np.mean(model.results_of(X.T, integer=True).label - 1 == peer.predict(X)) >= 0.999


@pytest.mark.parametrize(("hidden", "share"), [([], 0.5), ([4], 0.3), ([5, 3], 0.08)])
@pytest.mark.parametrize("seed", range(3))
def test_the_certificate_holds_for_every_record_and_is_not_vacuous(hidden, share, seed):
    network, integer = _small(hidden, outputs=2, seed=seed)
    scores = integer.score(EVERYTHING)
    errors = scores - np.ldexp(network.score(_decoded(SMALL, EVERYTHING)), integer.bits)
    assert share <= np.abs(errors).max() / network.error(SMALL, integer) <= 1
    assert max(np.abs(scores).max(), np.ptp(scores, axis=0).max()) <= integer.peak(SMALL)


def test_a_ramp_that_ends_between_steps_is_in_the_bound():
    network = Network(feeds=[Ramp(low=60.5, high=70.5, fill=0)], layers=[Layer(weights=[[10]], biases=[0])])
    integer = next(network.quantise([PULSE], 0))
    assert np.ldexp(network.error([PULSE], integer), -integer.bits) == pytest.approx(0.5, rel=0.01)


def _changed(integer, place, error):
    content = changed(integer.model_dump(mode="json"), place, lambda number: number + error)
    return IntegerNetwork.model_validate(content)


def test_any_changed_integer_is_refused():
    network, integer = _small([3, 2])
    network.check_rounding(SMALL, integer)
    everywhere = list(places(integer.model_dump(mode="json")))
    assert len(everywhere) > 40
    for place in everywhere:
        with pytest.raises(ValueError, match=r"does not follow|than or equal to"):
            network.check_rounding(SMALL, _changed(integer, place, 1))


@pytest.mark.parametrize(("hidden", "seed"), [([], 0), ([4], 1), ([3, 3], 2)])
def test_the_probes_show_each_least_error_that_one_record_in_a_thousand_shows(hidden, seed):
    _, integer = _small(hidden, seed=seed)
    probes = integer.probes(SMALL).T
    on_probes, on_everything = integer.score(probes), integer.score(EVERYTHING)
    shown = 0
    for place, error in product(places(integer.model_dump(mode="json")), (-1, 1)):
        if not {"weights", "biases"} & set(place):
            continue
        try:
            wrong = _changed(integer, place, error)
        except ValueError:
            continue  # the weight was the largest that fits
        if (wrong.score(probes) != on_probes).any():
            shown += 1
        else:
            assert np.mean(wrong.score(EVERYTHING) != on_everything) < 0.001, place
    assert shown >= 8 * len(integer.layers)


def test_the_self_test_counts_the_weights_that_it_uses():
    """The second unit is never active, so neither its own two weights nor the one after it can be used."""
    feeds = [Ramp(low=30, high=230, fill=70), Ramp(low=0, high=9, fill=1)]
    layers = [Layer(weights=[[1, -1], [1, 1]], biases=[-0.5, -3]), Layer(weights=[[1, 1]], biases=[0])]
    integer = next(Network(feeds=feeds, layers=layers).quantise(SMALL[:2], 0))
    assert "3 of the 6 weights" in integer.self_test(SMALL[:2], 4).coverage


@pytest.mark.parametrize(("factor", "shift"), [(1e-12, 0), (1e-12, 5), (1e-200, 0), (1, 1e6), (1e5, 0)])
def test_values_of_any_size_get_a_scale_that_the_head_takes(factor, shift):
    _assert_certified(_value_model(_small([4])[0].scaled(factor, shift), SMALL))


def test_units_that_are_idle_dead_or_constant():
    feeds = [Ramp(low=30, high=230, fill=70), Ramp(low=20, high=30, fill=1), Table(rows=[[1, 0]] * 5)]
    weights = [[0, 0, 0, 0], [1e-310, 0, 0, 0], [1e-9, 0, 0, 0], [1, 1, 1, 1], [1, 1, 1, 1]]
    layers = [Layer(weights=weights, biases=[0, 0, 7, -1e9, 0]), Layer(weights=[[1] * 5], biases=[0])]
    model = _value_model(Network(feeds=feeds, layers=layers), SMALL, exponent=-4)
    _assert_certified(model)
    assert model.certificate.error < 1e-3


def test_an_earlier_scale_is_kept_or_refused():
    network, usual = _small([4])
    for bits in usual.bits - 6, usual.bits + 6:
        assert {integer.bits for integer in network.quantise(SMALL, 0, bits)} == {bits}
    with pytest.raises(InputError, match="too large for the old model's 30 fraction bits"):
        _value_model(network, SMALL, bits=30)


@pytest.mark.parametrize(
    ("widths", "says"),
    [
        ([2049], "2,049 activations in one layer"),
        ([600, 500], "weights, and the limit"),
        ([2] * 16, "17 layers"),
    ],
)
def test_a_network_that_is_too_large_is_refused(widths, says):
    with pytest.raises(ValueError, match=says):
        random_network(np.random.default_rng(0), SMALL, 1, widths)


def test_a_file_whose_parts_do_not_match_is_refused():
    model = _value_model(_small([4])[0], SMALL)
    content = model.model_dump(mode="json")
    content["scorer"]["layers"][0]["weights"][1].pop()
    with pytest.raises(ValueError, match="a layer needs a weight for each"):
        Model.model_validate(content)
    content = model.model_dump(mode="json")
    content["scorer"]["feeds"][2]["rows"].pop()
    with pytest.raises(ValueError, match="does not follow"):
        Model.model_validate(content)


def _wide_and_deep():
    """Its units go in groups of one, two and three, and through loops with and without a rest."""
    network = random_network(np.random.default_rng(0), SMALL, 1, [17, 14, 9])
    return _value_model(network.scaled(1e-5), SMALL)


def _with_a_kept_scale_finer_than_its_sums():
    network = Network(feeds=[Ramp(low=0, high=6.4, fill=1)], layers=[Layer(weights=[[-1.01]], biases=[0])])
    model = _value_model(network, [DOSE], exponent=0, bits=30)
    assert model.integer.scorer.layers[0].shift < 0
    return model


@pytest.mark.parametrize("optimize", ["speed", "size"])
@pytest.mark.parametrize("make", [_wide_and_deep, _with_a_kept_scale_finer_than_its_sums])
def test_the_c_of_unusual_layers(make, optimize):
    assert verify(make(), board="native", optimize=optimize).passed
