from types import SimpleNamespace

from maptriage.engine.training.scenes import shared_resolution


def test_only_scenes_of_one_known_pixel_size_have_a_shared_resolution():
    def of(*sizes):
        return shared_resolution([SimpleNamespace(pixel_size=size) for size in sizes])

    assert of((0.25, 0.2501), (0.2499, 0.251)) == 0.25
    assert [of((0.25, 0.25), (0.5, 0.5)), of((0.25, 0.25), None), of((0.5, 0.25))] == [None] * 3
