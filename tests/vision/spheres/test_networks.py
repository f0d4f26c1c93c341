"""The shipped sphere networks on newly drawn kit: ink, chips and glass, in glazed, steel and patterned bowls."""

import json

import numpy as np
import pytest

from vision.network import SHIPPED_MODELS, Network
from vision.spheres.crops import OUTLINE_UNIT
from vision.spheres.networks import SphereNetworks
from vision.training.manifest import MANIFEST, hashes
from vision.training.shards import bowl_shard, open_shards
from vision.training.sphere_batches import labeller_batch, outliner_batch, sphere_finder_batch

NETWORKS = SphereNetworks()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bowls")
    bowl_shard(folder, 99, 0, portraits=96)
    return folder


@pytest.fixture(scope="module")
def faces(folder):
    return joined(labeller_batch, open_shards(folder, "portraits"))


def joined(batch, shards):
    """One batch is too small a sample."""
    batches = [batch(np.random.default_rng(n), shards) for n in range(12)]
    return {name: np.concatenate([batch[name] for batch in batches]) for name in batches[0]}


def answered(network, batch, shards):
    lessons = joined(batch, shards)
    return lessons, np.array([network(picture)[0] for picture in lessons["input"]])


def test_the_finder_marks_the_spheres_and_little_else(folder):
    lessons, cells = answered(NETWORKS.finder, sphere_finder_batch, open_shards(folder, "views"))
    found, heat = cells[:, 0] > 0, lessons["heat"][:, 0]
    assert found[heat > 0.9].mean() > 0.9 and found[heat < 0.05].mean() < 0.002


def test_the_outliner_finds_the_outline_within_a_hundredth_of_a_radius(folder):
    lessons, rays = answered(NETWORKS.outliner, outliner_batch, open_shards(folder, "portraits"))
    assert np.percentile(np.abs(OUTLINE_UNIT * rays[:, 0, :, 0] - lessons["offset"]), 80) < 0.01


def test_the_labeller_names_the_paint(faces):
    opaque = ~faces["is_clear"]
    paints = faces["paints"][opaque]
    scores = np.array([NETWORKS.labeller(picture)[0] for picture in faces["input"][opaque]])
    right = scores.reshape(paints.shape).argmax(axis=1) == paints.argmax(axis=1)
    assert np.average(right, weights=paints.sum(axis=1)) > 0.94


def test_the_labeller_tells_clear_glass(faces):
    clear, said = faces["is_clear"], np.array([NETWORKS.labeller(picture)[1][5] > 0 for picture in faces["input"]])
    assert said[clear].mean() > 0.5 and said[~clear].mean() < 0.05


@pytest.mark.parametrize("name", ["sphere_finder", "outliner", "labeller"])
def test_training_can_go_on_from_a_shipped_model(folder, name):
    torch = pytest.importorskip("torch", reason="the training extra is not installed")
    from vision.training.tasks import COURSES
    from vision.training.warm_start import adopt

    course, model = COURSES[name], SHIPPED_MODELS / f"{name}.onnx"
    pictures = course.batch(np.random.default_rng(0), open_shards(folder, course.shards))["input"]
    network, inputs = course.network(), torch.from_numpy(pictures).permute(0, 3, 1, 2)
    adopt(network, model, inputs)
    outputs = network(inputs)
    answers = (outputs[0] if isinstance(outputs, tuple) else outputs).detach().numpy()
    assert answers[0] == pytest.approx(Network(model, course.outputs)(pictures[0])[0], abs=0.3)


def test_the_manifest_names_the_shipped_bowl_models():
    listed = json.loads((SHIPPED_MODELS / MANIFEST).read_text())["bowl"]["sha256"]
    assert len(listed) == len(NETWORKS.load()) and hashes(SHIPPED_MODELS, listed) == listed
