import itertools
import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import castle_sim
from castle_sim.cards.poses import turned
from castle_sim.errors import InputError
from castle_sim.motion.carry import DT, STYLES, recorded_carry, walked_carry
from castle_sim.motion.record import Record
from castle_sim.units import G
from tests.motion.samples import MOTION, TIMES

WALK = Record(0.01, dict(zip("xyz", MOTION.T * G, strict=True)), notes=("A note.",), names=("walk.csv",))


def carry(style="normal", distance=1.0, seed=0, **options):
    return walked_carry(style, distance, np.random.default_rng(seed), **options)


def times_of(motion):
    return np.arange(0, motion.duration, 0.001)


def phases_of(motion):
    return [name for name, _ in itertools.groupby(map(motion.phase, times_of(motion)))]


@pytest.mark.parametrize("style", STYLES)
def test_what_the_cards_feel_is_what_the_track_does(style):
    motion = carry(style)
    times = times_of(motion) + DT
    before, now, after = (motion.track(times + shift) for shift in (-DT, 0, DT))
    acceleration = (before.position - 2 * now.position + after.position) / DT**2
    felt = motion.support(times)
    gravity = np.einsum("tji,tj->ti", now.rotation, [0, 0, -G] - acceleration)
    np.testing.assert_allclose(felt.gravity, gravity, atol=2e-3)

    def spin(first, second):
        return Rotation.from_matrix(np.swapaxes(first.rotation, 1, 2) @ second.rotation).as_rotvec() / DT

    np.testing.assert_allclose(felt.spin, (spin(before, now) + spin(now, after)) / 2, atol=1e-4)
    np.testing.assert_allclose(felt.spin_rate, (spin(now, after) - spin(before, now)) / DT, atol=0.03)
    assert np.abs(felt.spin_rate).max() > 0.5


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("distance", [0.3, 1.0, 8.0])
def test_starting_and_turning_add_little_to_the_styles_peak(style, distance):
    expected = STYLES[style].peak + G * STYLES[style].tilt
    motions = [carry(style, distance, seed) for seed in range(8)]
    peaks = np.array([np.abs(m.support(times_of(m)).gravity[:, :2]).max(axis=0) for m in motions])
    assert peaks.mean(axis=0) == pytest.approx([expected] * 2, rel=0.12)
    assert peaks.max() < 1.35 * expected


def test_it_lifts_walks_the_distance_turns_and_ends_level_on_the_table():
    straight = carry(distance=3.0, turn=0.0)
    track = straight.track(times_of(straight))
    assert track.position[-1] == pytest.approx([3, 0, 0], abs=0.01)
    assert track.position[-1, 2] == pytest.approx(0, abs=1e-9)
    assert track.position[:, 2].min() > -1e-9
    assert np.median(track.position[:, 2]) == pytest.approx(0.1, abs=0.005)
    np.testing.assert_allclose(carry(turn=-1.0).track(np.array([99.0])).rotation[0], turned(-1.0), atol=1e-12)


@pytest.mark.parametrize("motion", [carry(), recorded_carry(WALK)])
def test_it_is_at_rest_before_and_after(motion):
    felt = motion.support(np.array([-1, 0, motion.duration, motion.duration + 5]))
    np.testing.assert_allclose(felt.gravity, [[0, 0, -G]] * 4, atol=1e-9)
    np.testing.assert_allclose([felt.spin, felt.spin_rate], 0, atol=1e-9)


def test_phases_come_in_order_and_the_bump_is_in_the_last():
    motion = carry()
    assert phases_of(motion) == ["lift", "walk", "turn", "walk", "set_down"]
    assert phases_of(carry(turn=0.0)) == ["lift", "walk", "set_down"]
    times = times_of(motion)
    upward = motion.acceleration(times)[:, 2]
    assert motion.phase(times[np.argmax(upward)]) == motion.phase(1e3) == "set_down"
    assert upward.max() == pytest.approx(2 * STYLES["normal"].peak, rel=0.05)


@pytest.mark.parametrize("seed", range(3))
def test_bounce_is_at_the_step_frequency_and_sway_at_half_of_it(seed):
    motion = carry(distance=20.0, seed=seed, turn=0.0)
    times = times_of(motion)[::10]
    strongest = np.abs(np.fft.rfft(motion.acceleration(times), axis=0)).argmax(axis=0)
    surge, sway, bounce = np.fft.rfftfreq(len(times), 0.01)[strongest]
    assert 1.58 < bounce < 2.02
    assert (surge, 2 * sway) == pytest.approx((bounce, bounce), abs=0.06)


def test_a_walk_in_another_direction_feels_the_same_but_turned():
    plain, aimed = carry(), carry(direction=1.0)
    one, other = (motion.support(times_of(plain)) for motion in (plain, aimed))
    assert aimed.aim == 1.0
    np.testing.assert_allclose(other.gravity, one.gravity @ turned(1.0).T, atol=0.02)
    np.testing.assert_allclose(other.spin, one.spin @ turned(1.0).T, atol=0.02)


def test_briskness_scales_a_style():
    np.testing.assert_allclose(carry("careful", briskness=2).positions, carry("normal").positions, atol=1e-9)


def test_the_seed_decides_and_a_carry_pickles():
    times = np.linspace(0, 6, 50)
    copy = pickle.loads(pickle.dumps(carry(seed=1)))
    np.testing.assert_array_equal(copy.support(times), carry(seed=1).support(times))
    assert not np.allclose(copy.support(times), carry(seed=2).support(times))


def test_a_recording_drives_the_walk():
    motion = recorded_carry(WALK, style="hurried")
    assert phases_of(motion) == ["lift", "walk", "set_down"]
    walking = motion.acceleration(STYLES["hurried"].lift_seconds + TIMES[1:-1])
    np.testing.assert_allclose(walking / G, MOTION[1:-1], atol=0.002)
    assert motion.notes == ("A note.",)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"style": "carefull"}, "Did you mean careful"),
        ({"distance": 1e6}, "3600 s"),
        ({"briskness": 0}, "above 0"),
    ],
)
def test_impossible_carries_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        carry(**options)


def survivors(style, storeys):
    castle = {"storeys": storeys, "cap": "roof"}
    scenarios = [
        castle_sim.load({"seed": n, "bending": False, "castle": castle, "carry": {"style": style}})
        for n in range(5)
    ]
    return sum(castle_sim.carry(scenario).verdict == "stands" for scenario in scenarios)


@pytest.mark.slow
def test_survival_falls_with_haste_and_with_height():
    assert survivors("careful", 4) == 5 > survivors("normal", 4) > survivors("hurried", 4) == 0
    assert survivors("hurried", 1) == 5 > survivors("hurried", 3) >= survivors("hurried", 8) == 0
