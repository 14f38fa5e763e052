import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from castle_sim.viewer.scene.camera import FRAME_FILL, Camera

cameras = st.builds(
    Camera,
    size=st.tuples(st.integers(600, 3000), st.integers(400, 2000)),
    yaw=st.floats(-7, 7),
    pitch=st.floats(0.02, 1.55),
    margins=st.just((0, 40, 250, 100)),
)
POINTS = np.random.default_rng(0).uniform((-0.2, -0.1, 0), (0.3, 0.1, 0.8), (30, 3))


@settings(max_examples=30)
@given(cameras)
def test_framing_just_fills_what_the_panels_leave(camera):
    pixels = camera.framing(POINTS).project(POINTS)
    low, high = np.array((0, 40)), np.array(camera.size) - (250, 100)
    assert (pixels > low).all() and (pixels < high).all()
    assert (np.ptp(pixels, axis=0) / (high - low)).max() == pytest.approx(FRAME_FILL)


@settings(max_examples=30)
@given(cameras)
def test_rays_pixels_and_opengl_agree(camera):
    point = camera.ray(100, 300).at(0.7)
    assert camera.project(point) == pytest.approx((100, 300))
    x, y, _, w = camera.projection_matrix() @ (*camera.pose.inverse().apply(point), 1)
    assert np.multiply((1 + x / w, 1 - y / w), camera.size) / 2 == pytest.approx((100, 300))


def test_panning_follows_the_pointer_and_the_eye_stays_above_the_table():
    camera = Camera()
    target = np.array(camera.target)
    assert camera.panned(30, 20).project(target) - camera.project(target) == pytest.approx((30, 20))
    assert camera.orbited(0, -3).panned(0, -9000).zoomed(1e9).pose.position[2] > 0
