import torch

from maptriage.engine.models.taught.edge_aware import EdgeWeights, neighbours


def test_a_border_follows_the_photo_between_the_cells():
    rows, cols = torch.meshgrid(torch.arange(64), torch.arange(96), indexing="ij")
    inside = ((rows - 30) ** 2 + (cols - 45) ** 2 < 21**2).float()
    shares = torch.nn.functional.avg_pool2d(inside[None], 8)[0]
    classes = EdgeWeights.of(3 * inside[None]).likeliest(torch.stack([1 - shares, shares], dim=2))
    blocky = shares.round().repeat_interleave(8, dim=0).repeat_interleave(8, dim=1)
    assert (classes != inside).sum() < (blocky != inside).sum() / 4


def test_the_shortcuts_agree_with_upsampling_everything():
    generator = torch.Generator().manual_seed(0)
    edges = EdgeWeights.of(torch.randn(3, 48, 64, generator=generator))
    scores = torch.randn(6, 8, 4, generator=generator)
    scores[:4, :4, 2] = 9
    everything, rows, cols = edges.upsample(neighbours(scores)), torch.tensor([0, 13, 47]), torch.tensor([63, 22, 0])
    assert torch.equal(edges.likeliest(scores).long(), everything.argmax(dim=1))
    torch.testing.assert_close(edges.at_pixels(scores, rows, cols), everything[rows, :, cols])
    torch.testing.assert_close(edges.upsample(neighbours(edges.smooth(scores * 0 + 1))), everything * 0 + 1)
