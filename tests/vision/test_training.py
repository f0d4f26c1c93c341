"""The training set and the export. Nothing here trains."""

import json

import cv2
import numpy as np
import pytest

from vision.dice.faces import LOGO, NO_SHAPE, SHAPE_FACES, SHAPES
from vision.dice.finder import Finder
from vision.network import SHIPPED_MODELS, Network
from vision.scenes.dice.tray import DrawnDie, Tray
from vision.spheres.paint.gaps import AT_CONTACT
from vision.training.batches import guesser_batch
from vision.training.dice.batches import UNNAMED, aimer_batch, finder_batch, reader_batch
from vision.training.dice.photos import find_photos
from vision.training.dice.shards import draw_shard, mine_shard, photo_shard
from vision.training.manifest import MANIFEST, hashes
from vision.training.materials import Materials
from vision.training.shards import contact_shard, open_shards

DICE, CONTACTS = 36, 48


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("training")
    draw_shard(folder / "shards", 1, 0, Materials(), DICE)
    contact_shard(folder / "shards", 1, 0, CONTACTS)
    return folder


def test_a_shard_depends_only_on_its_seed_and_is_not_drawn_twice(folder, tmp_path):
    draw_shard(tmp_path, 1, 0, Materials(), DICE)
    draw_shard(tmp_path, 2, 0, Materials(), DICE)
    contact_shard(tmp_path, 1, 0, CONTACTS)
    contact_shard(tmp_path, 2, 0, CONTACTS)
    for name in ("closeups-000.npy", "spreads-000.npy", "contacts-000.npy"):
        assert (tmp_path / name).read_bytes() == (folder / "shards" / name).read_bytes()


def test_each_closeup_is_labelled_with_a_face_of_its_own_shape_that_the_lens_can_see(folder):
    (closeups,) = open_shards(folder / "shards", "closeups")
    dice = closeups[(closeups["shape"] != NO_SHAPE) & ~closeups["stacked"]]
    assert len(dice) == DICE
    for die in dice:
        face = die["faces"][die["top"]]
        assert face == LOGO or SHAPE_FACES[face][0] == SHAPES[die["shape"]]
        assert die["leans"][die["top"], 2] > (0.35 if SHAPES[die["shape"]] == "d4" else 0.5)


def test_mined_closeups_are_all_labelled_as_no_die(tmp_path):
    mine_shard(tmp_path, 1, 0, Materials(), Finder(SHIPPED_MODELS), decoys=8)
    (closeups,) = open_shards(tmp_path, "closeups")
    assert set(closeups["shape"]) == {NO_SHAPE}
    assert all(image.std() > 1 for image in closeups["image"])


def test_the_shipped_models_agree_with_the_lessons_that_training_sets(folder):
    closeups, spreads = (open_shards(folder / "shards", name) for name in ("closeups", "spreads"))
    rng = np.random.default_rng(0)
    lessons, reader = reader_batch(rng, closeups), Network(SHIPPED_MODELS / "reader.onnx", ("scores",))
    named = lessons["face"] != UNNAMED
    assert np.mean(reader.batch(lessons["input"][named])[0].argmax(axis=1) == lessons["face"][named]) > 0.6
    lessons, aimer = aimer_batch(rng, closeups), Network(SHIPPED_MODELS / "aimer.onnx", ("verdict",))
    assert np.mean([aimer(crop)[0][: NO_SHAPE + 1].argmax() for crop in lessons["input"]] == lessons["shape"]) > 0.6
    lessons, finder = finder_batch(rng, spreads), Network(SHIPPED_MODELS / "finder.onnx", ("cells",))
    found = np.array([finder(patch)[0][0].ravel() > 0 for patch in lessons["input"]])
    assert np.mean(found[lessons["heat"] > 0.9]) > 0.5


def test_the_shipped_guesser_names_the_paint_at_most_drawn_contacts(folder):
    lessons = guesser_batch(np.random.default_rng(0), open_shards(folder / "shards", "contacts"))
    guesser = Network(SHIPPED_MODELS / "guesser.onnx", ("scores",))
    guessed = [guesser(gap)[0].reshape(3, -1)[:, AT_CONTACT].argmax() for gap in lessons["input"]]
    assert np.mean(guessed == lessons["paints"][:, :, AT_CONTACT].argmax(axis=1)) > 0.75


def test_no_mirrored_numeral_is_given_a_value(folder):
    lessons = reader_batch(np.random.default_rng(1), open_shards(folder / "shards", "closeups"))
    backwards = lessons["mirrored"] & lessons["numeral"]
    assert backwards.any()
    assert list(lessons["face"] == UNNAMED) == list(backwards)


def test_labelled_photos_become_lessons_and_whole_clips_are_kept_out(tmp_path):
    (tmp_path / "source").mkdir()
    tray, lines = Tray(size_px=(320, 240), width_mm=60), []
    for clip in (4, 4, 5, 5, 6):
        scene, name = tray.draw([DrawnDie("d8", clip, yaw_deg=40 * len(lines))]), f"{len(lines)}.png"
        cv2.imwrite(str(tmp_path / "source" / name), scene.image)
        dice = [{"kind": "d8", "value": clip, "box": scene.dice[0].box}]
        lines.append(json.dumps({"image": name, "dice": dice, "tags": [f"clip-{clip:03}"]}))
    (tmp_path / "source/labels.jsonl").write_text("\n".join(lines))
    photo_shard(tmp_path, 1, [photo for photo in find_photos(tmp_path) if not photo.kept_out], SHIPPED_MODELS)
    (closeups,) = open_shards(tmp_path, "closeups")
    assert {SHAPE_FACES[die["faces"][0]] for die in closeups if die["shape"] != NO_SHAPE} == {("d8", 4), ("d8", 6)}


def test_the_manifest_is_of_the_shipped_models():
    manifest = json.loads((SHIPPED_MODELS / MANIFEST).read_text())
    assert "dice" in manifest
    for part in manifest.values():
        assert hashes(SHIPPED_MODELS, part["sha256"]) == part["sha256"]


@pytest.mark.parametrize("name", ["finder", "aimer", "reader", "guesser"])
def test_a_network_that_adopts_a_shipped_model_gives_its_answers(folder, name):
    torch = pytest.importorskip("torch", reason="the training extra is not installed")
    from vision.training.tasks import COURSES
    from vision.training.warm_start import adopt

    course, model = COURSES[name], SHIPPED_MODELS / f"{name}.onnx"
    pictures = course.batch(np.random.default_rng(0), open_shards(folder / "shards", course.shards))["input"]
    network, inputs = course.network(), torch.from_numpy(pictures).permute(0, 3, 1, 2)
    adopt(network, model, inputs)
    outputs = network(inputs)
    answers = (outputs[0] if isinstance(outputs, tuple) else outputs).detach().numpy()
    assert answers[0] == pytest.approx(Network(model, course.outputs)(pictures[0])[0], abs=0.3)
