"""The papers' descriptors, against scikit-learn and scikit-image, and as parts."""

import numpy as np
import pytest
import torch

from benchmarks.simulated_gpu import simulated_gpu
from facenamer.contracts.extraction import check_embedder
from facenamer.errors import InputError
from facenamer.extraction import cached, describe_photos, extract, pin_embedder
from facenamer.faces.embedders.mixture import fit_mixture
from facenamer.settings.extraction import ExtractionSettings
from tests.extraction.videos import conversation, scene, write_video

pytest.importorskip("kornia")


@pytest.fixture
def fitted():
    """Points, our mixture of them, and scikit-learn's after one more round from there."""
    from sklearn.mixture import GaussianMixture

    generator = torch.Generator().manual_seed(0)
    points = torch.randn(900, 4, generator=generator).double() + 3 * torch.eye(3, 4).repeat(300, 1)
    ours = fit_mixture(points, 3, generator)
    start = {"weights_init": ours.weight, "means_init": ours.mean, "precisions_init": 1 / ours.variance}
    start = {name: tensor.numpy() for name, tensor in start.items()}
    theirs = GaussianMixture(3, covariance_type="diag", max_iter=1, tol=1e30, reg_covar=1e-5, **start)
    return points, ours.refitted(points), theirs.fit(points.numpy())


@pytest.mark.filterwarnings("ignore:.*converge")
def test_a_round_of_em_and_the_fisher_vector_equal_the_libraries(fitted):
    from skimage.feature import fisher_vector

    points, ours, theirs = fitted
    assert ours.mean.numpy() == pytest.approx(theirs.means_) and ours.weight.numpy() == pytest.approx(theirs.weights_)
    assert ours.variance.numpy() == pytest.approx(theirs.covariances_)
    assert sorted(ours.mean.argmax(1).tolist()) == [0, 1, 2]
    # scikit-image begins with the weights' gradient, and gives that of the spreads the other sign.
    expected = fisher_vector(points[:50].numpy(), theirs)[3:] * np.repeat([1, -1], 12)
    assert ours.fisher_vectors(points[:50].view(2, 25, 4)).mean(0).numpy() == pytest.approx(expected)


def test_sift_keeps_to_the_protocol_on_a_gpu():
    with simulated_gpu():
        check_embedder("sift", "cuda")


def test_a_codebook_is_fitted_once_and_describes_later_faces(tmp_path):
    settings = ExtractionSettings(embedder="fisher", device="cpu", cache=tmp_path / "cache")
    video = write_video(tmp_path / "talk.mp4", lambda time_s: conversation(2 * time_s), 3)
    assert cached(video, settings) is None
    footage = extract(video, settings)
    descriptor = footage.tracks.descriptor
    assert np.linalg.norm(descriptor, axis=1) == pytest.approx([1, 1, 1], abs=1e-4)
    assert descriptor[0] @ descriptor[2] > descriptor[0] @ descriptor[1] + 0.3
    assert cached(video, settings).source.embedder == footage.source.embedder

    later = pin_embedder([], settings.changed(embedder="auto"), required=footage.source.embedder)
    scene(0, ("eileen", 100, 100)).save(tmp_path / "eileen.png")
    with simulated_gpu():
        (photo,) = describe_photos([tmp_path / "eileen.png"], later.changed(device="cuda"))
    assert photo.source.embedder == footage.source.embedder
    assert (descriptor @ photo.tracks.descriptor[0]).argmax() == 1


def test_what_fisher_lacks_gets_one_line(tmp_path):
    settings = ExtractionSettings(embedder="fisher", device="cpu", cache=tmp_path / "cache")
    video = write_video(tmp_path / "nobody.mp4", seconds=0.4)
    with pytest.raises(InputError, match="no face was found"):
        extract(video, settings)
    with pytest.raises(InputError, match="fitted on a show's videos"):
        pin_embedder([], settings)
    with pytest.raises(InputError, match="whose codebook is not in this cache"):
        pin_embedder([video], settings, required="fisher:0123456789ab")
    with pytest.raises(InputError, match="must be a whole number"):
        extract(video, settings.changed(**{"embedder.gaussians": 0}))
    with pytest.raises(InputError, match=r"nobody\.mp4: missing or damaged"):
        extract(video, settings.changed(**{"embedder.weights": str(video)}))
