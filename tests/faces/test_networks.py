"""Each network against its maker's own code."""

import subprocess
import sys

import numpy as np
import pytest
import torch
from PIL import Image
from torch.nn import functional

from benchmarks.simulated_gpu import GPU, simulated_gpu
from facenamer.errors import InputError
from facenamer.faces.convolution import Int8Convolution, Levels, concatenate, halve, is_int8_quick
from facenamer.faces.detections import overlap
from facenamer.faces.detectors import Mtcnn, YuNet
from facenamer.faces.detectors.mtcnn_nets import Net
from facenamer.faces.embedders import FACENET_FILES, Dinov2, Dlib, FaceNet, Onnx, facenet
from facenamer.faces.embedders.dinov2 import load_dinov2
from facenamer.faces.embedders.dlib import load_dlib
from facenamer.faces.embedders.facenet import load_facenet
from tests.extraction.videos import head, scene

CPU = torch.device("cpu")
FACENET_FILE = FACENET_FILES["vggface2"]


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.inference_mode():
        yield


def as_pictures(images):
    return torch.from_numpy(np.stack([image.convert("RGBA") for image in images]))


def as_chips(size):
    return as_pictures([head("grace", size), head("eileen", size)])[..., :3].permute(0, 3, 1, 2).float()


@pytest.mark.parametrize(("name", "shape"), [("pnet", (37, 50)), ("rnet", (24, 24)), ("onet", (48, 48))])
def test_mtcnn_networks_equal_the_stock_ones(name, shape):
    import facenet_pytorch

    pixels = functional.interpolate(as_chips(64), shape)
    *values, classes = getattr(facenet_pytorch, name[:2].upper() + "et")()((pixels - 127.5) / 128)
    ours = Net(name, CPU)(pixels).movedim(-1, 1)
    assert torch.allclose(ours[:, 0].sigmoid(), classes[:, 1], atol=1e-5)
    assert torch.allclose(ours[:, 1:], torch.cat(values, 1), atol=1e-5)


def test_the_cascade_finds_what_stock_detect_finds():
    from facenet_pytorch import MTCNN

    images = [
        scene(0, ("grace", 80, 100), ("eileen", 230, 90)),
        scene(1),
        scene(2, ("eileen", 160, 96), side=260),
        scene(0, ("grace", 200, 60), side=64),
    ]
    found = Mtcnn().load(CPU).search(as_pictures(images), torch.arange(4), 20)
    assert found.frame.tolist() == [0, 0, 2, 3]
    for frame in (0, 2, 3):
        box, _, landmarks = MTCNN(keep_all=True).detect(images[frame], landmarks=True)
        box, landmarks, ours = (
            torch.tensor(box.tolist()),
            torch.tensor(landmarks.tolist()),
            found.take(found.frame == frame),
        )
        shared, match = overlap(ours.box[:, None], box).max(1)
        assert shared.min() > 0.8
        assert ((ours.landmarks - landmarks[match]).abs().amax((1, 2)) < 0.1 * (ours.box[:, 2] - ours.box[:, 0])).all()


@pytest.mark.parametrize("window", [0, 240])
def test_a_dim_face_is_found_as_surely_as_a_lit_one_even_beside_a_window(window):
    lit = as_pictures([scene(0, ("grace", 80, 100))])
    dim = lit // 10
    dim[:, :, 200:] = window
    found = Mtcnn().load(CPU).search(torch.cat([lit, dim]), torch.arange(2), 20)
    assert found.frame.tolist() == [0, 1] and found.score.min() > 0.99
    assert overlap(*found.box) > 0.8


def test_batches_without_a_face_or_a_frame():
    pictures, detector = as_pictures([Image.new("RGB", (64, 48))] * 2), Mtcnn().load(CPU)
    for frames in (torch.arange(2), torch.arange(0)):
        assert detector.search(pictures, frames, 20).landmarks.shape == (0, 5, 2)


@pytest.mark.parametrize("place", [(18, 100), (302, 100), (160, 18), (160, 172)])
def test_a_face_cut_by_the_edge_keeps_its_place(place):
    images = [scene(0, ("eileen", 160, 100)), scene(0, ("eileen", *place))]
    whole, cut = Mtcnn().load(CPU).search(as_pictures(images), torch.arange(2), 20).box
    moved, limit = whole + (torch.tensor(place) - torch.tensor([160, 100])).repeat(2), torch.tensor([320, 192] * 2)
    assert (moved < 0).any() or (moved > limit).any()
    assert overlap(*(box.relu().minimum(limit) for box in (moved, cut))) > 0.7


def test_dlibs_network_equals_dlib():
    dlib = pytest.importorskip("dlib")
    path, chips = Dlib().find_weights(), as_chips(150)
    model = dlib.face_recognition_model_v1(str(path))
    theirs = torch.tensor(
        [list(model.compute_face_descriptor(np.array(head(who, 150)))) for who in ("grace", "eileen")]
    )
    assert torch.allclose(load_dlib(path, CPU, torch.float32).embed(chips), theirs, atol=1e-5)
    assert (load_dlib(path, CPU).embed(chips) - theirs).norm(dim=1).max() < 0.03  # people lie 0.6 apart


def test_facenet_loads_and_preprocesses_as_its_own_package_does(tmp_path):
    from facenet_pytorch import InceptionResnetV1, fixed_image_standardization

    torch.manual_seed(0)
    stock = InceptionResnetV1(classify=True, num_classes=10)  # the published file has a classifier too
    for layer in stock.modules():
        layer.momentum = 1.0
    stock.train()(functional.interpolate(torch.randn(8, 3, 10, 10), 160))  # gives the batch norms their statistics
    torch.save(stock.state_dict(), tmp_path / FACENET_FILE)
    stock.eval().classify = False
    ours = load_facenet(FaceNet(tmp_path).find_weights(), CPU, torch.float32).embed(as_chips(160))
    assert torch.allclose(ours, stock(fixed_image_standardization(as_chips(160))), atol=1e-3)
    assert ours[0] @ ours[1] < 0.99
    with simulated_gpu():
        on_gpu = load_facenet(tmp_path / FACENET_FILE, GPU, torch.float32).embed(as_chips(160).to(GPU)).cpu()
    assert torch.allclose(on_gpu, ours, atol=1e-3)
    assert FaceNet(tmp_path).load(CPU).embed(as_chips(160)).dtype == torch.float32

    script = (
        "import sys, torch; from facenamer.faces.embedders import FaceNet\n"
        "FaceNet(sys.argv[1]).load(torch.device('cpu')); print('torchvision' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "False\n"


needs_int8 = pytest.mark.skipif(not is_int8_quick(CPU), reason="needs a CPU with VNNI")


@needs_int8
def test_convolutions_in_8_bits_give_what_floats_do():
    torch.manual_seed(0)

    def layer(inputs, outputs, side, gain=1, **form):
        weight = gain * torch.randn(outputs, inputs, side, side) / (inputs * side**2) ** 0.5
        return Int8Convolution(weight, torch.rand(outputs), **form)

    first, strong, mix, last = (
        layer(3, 8, 3),
        layer(8, 8, 3, 3, stride=2, pads=False),
        layer(16, 16, 1),
        layer(16, 16, 1, relu=False),
    )

    def network(x):
        x = first(x)
        x = concatenate([strong(x), halve(x)])  # whose parts have different steps
        x = mix(x, shortcut=concatenate([x]))
        return last(x, shortcut=x)

    pixels = torch.randint(256, (2, 3, 21, 21), dtype=torch.uint8).contiguous(memory_format=torch.channels_last)
    levels = Levels(pixels, torch.full((3,), 1 / 128), zero=128)
    expected = network(levels.floats())
    assert (network(levels) - expected).norm() < 0.02 * expected.norm()


def test_facenet_stays_in_floats_if_its_weights_fare_badly_in_8_bits():
    def embedder(drift):
        return facenet._Calibrated(lambda chips: torch.eye(2)[:1], lambda chips: torch.tensor([[1 - drift, 0]]))

    assert [float(embedder(drift)(as_chips(160))[0, 0]) for drift in (0.005, 0.05)] == pytest.approx([0.995, 1])


def test_dinov2_loads_from_a_folder_and_preprocesses_as_transformers_does(tmp_path):
    from transformers import BitImageProcessor, Dinov2Config, Dinov2Model
    from transformers.image_utils import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD

    stock = Dinov2Model(Dinov2Config(hidden_size=24, num_hidden_layers=1, num_attention_heads=2, patch_size=14)).eval()
    stock.save_pretrained(tmp_path / "dinov2-small")
    prepare = BitImageProcessor(
        do_resize=False, do_center_crop=False, image_mean=IMAGENET_DEFAULT_MEAN, image_std=IMAGENET_DEFAULT_STD
    )
    theirs = stock(**prepare([head("grace", 112), head("eileen", 112)], return_tensors="pt")).pooler_output
    ours = load_dinov2(Dinov2(tmp_path).find_weights(), CPU, torch.float32).embed(as_chips(112))
    assert torch.allclose(ours, theirs, atol=1e-4)


@pytest.mark.parametrize(("part", "name"), [(Dlib, Dlib.file_name), (FaceNet, FACENET_FILE), (Onnx, "face.onnx")])
def test_damaged_weights_get_one_line(tmp_path, part, name):
    (tmp_path / name).write_bytes(Dlib().find_weights().read_bytes()[:100_000])
    with pytest.raises(InputError, match=f"^.*{name}: .*(damaged|extra).*$"):
        part(tmp_path / name if part is Onnx else tmp_path).load(CPU)


def write_onnx(path, batch="N", channels_last=False, scales_itself=False):
    """A network whose descriptor is the mean of each colour in each cell of a 4 x 4 grid."""
    helper = pytest.importorskip("onnx").helper
    steps = [("Sub", ["mid"], {}), ("Div", ["mid"], {})] * scales_itself
    steps += [("Transpose", [], {"perm": [0, 3, 1, 2]})] * channels_last
    steps += [("AveragePool", [], {"kernel_shape": [28, 28], "strides": [28, 28]}), ("Flatten", [], {})]
    nodes = [helper.make_node(op, [f"x{n}", *more], [f"x{n + 1}"], **keys) for n, (op, more, keys) in enumerate(steps)]
    graph = helper.make_graph(
        nodes,
        "face",
        [helper.make_tensor_value_info("x0", 1, [batch, 112, 112, 3] if channels_last else [batch, 3, 112, 112])],
        [helper.make_tensor_value_info(f"x{len(steps)}", 1, [batch, 48])],
        [helper.make_tensor("mid", 1, [], [127.5])] * scales_itself,
    )
    path.write_bytes(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]).SerializeToString()
    )
    return path


@pytest.mark.parametrize("form", [{}, {"batch": 1}, {"batch": 4}, {"channels_last": True}, {"scales_itself": True}])
def test_onnx_files_of_each_usual_form_give_the_same(tmp_path, form):
    expected = functional.normalize(functional.avg_pool2d(as_chips(112) / 127.5 - 1, 28).flatten(1))
    embedder = Onnx(write_onnx(tmp_path / "face.onnx", **form)).load(CPU)
    assert torch.allclose(embedder.embed(as_chips(112)), expected, atol=1e-5)


def test_yunet_equals_opencvs(shared):
    cv2, _ = pytest.importorskip("cv2"), pytest.importorskip("onnxruntime")
    from facenamer.faces.detectors.yunet import SMALLEST_FACE

    path, image = shared / "data/models" / YuNet.file_name, scene(0, ("grace", 80, 100), ("eileen", 230, 90))
    _, theirs = cv2.FaceDetectorYN.create(str(path), "", image.size, 0.7).detect(np.array(image)[..., ::-1].copy())
    ours = YuNet(path.parent).load(CPU).search(as_pictures([scene(1), image]), torch.arange(2), SMALLEST_FACE)
    assert ours.frame.tolist() == [1, 1]
    assert ours.box.numpy() == pytest.approx(np.c_[theirs[:, :2], theirs[:, :2] + theirs[:, 2:4]], abs=0.01)
    assert ours.landmarks.flatten(1).numpy() == pytest.approx(theirs[:, 4:14], abs=0.01)
