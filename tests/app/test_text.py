"""Free text, from a file to an answer, its words and its report."""

import copy
import csv
import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import knn_desktop as knn
from knn_desktop.app.analysis.case.words import MarkedText
from knn_desktop.app.analysis.model import Model
from knn_desktop.app.analysis.scores.text_offer import text_offer
from knn_desktop.app.options.columns import column_options_for, with_columns
from knn_desktop.app.project.opening import Opened
from knn_desktop.app.project.saving import save_work
from knn_desktop.app.state.document import Document, Plan
from knn_desktop.cli import main
from knn_desktop.data.options import ColumnKind, Role
from knn_desktop.data.read.reading import read_table
from knn_desktop.estimators import NeighboursClassifier
from knn_desktop.util.errors import InputError

ENGLISH = "prize cash winner claim", "lunch dinner mum home", "the for your today please and at now"
CHINESE = "中奖 现金 领取 优惠", "吃饭 回家 妈妈 开会", "今天 我们 请你 明天 马上 可以 已经 一起"
THAI = "รางวัล เงินสด ส่วนลด โชคดี", "กินข้าว กลับบ้าน ประชุม คุณแม่", "วันนี้ กรุณา พรุ่งนี้ ตอนนี้ สำหรับ ด้วยกัน"


def messages(words=ENGLISH, count=80, length=8, gap=" ", seed=0):
    """Return pairs of a class and a message, which has some words of that class."""
    spam, ham, common = (some.split() for some in words)
    pick = np.random.default_rng(seed).choice
    return [
        (label, gap.join([*pick(own, 2, replace=False), *pick(common, length - 2)]))
        for label, own in [("spam", spam), ("ham", ham)] * (count // 2)
    ]


@pytest.fixture
def table(tmp_path):
    def write(rows, header=("type", "text"), name="table.csv"):
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return tmp_path / name

    return write


@pytest.fixture
def run(capsys):
    def command(*arguments):
        with pytest.raises(SystemExit, match="0"):
            main([str(one) for one in arguments])
        out = capsys.readouterr().out
        return json.loads(out) if "--json" in arguments else out

    return command


def features(table):
    return {one.name: one.kind for one in table.columns if one.role is Role.FEATURE}


@pytest.mark.parametrize("header", [("type", "text"), ("junk", "wording")])
@pytest.mark.parametrize(
    ("rows", "query", "word"),
    [
        (messages(), "a PRIZE for you", "prize"),
        (messages(length=3), "a PRIZE for you", "prize"),
        (messages(count=20) * 10, "a PRIZE for you", "prize"),
        (messages(CHINESE, length=4, gap=""), "恭喜中奖了", "中奖"),
        (messages(THAI, length=4, gap=""), "รับรางวัลฟรี", "รางวัล"),
    ],
    ids=["long", "short", "repeated", "Chinese", "Thai"],
)
def test_prose_alone_is_the_feature(table, header, rows, query, word):
    found = knn.load(table(rows, header), k=3).classify({header[1]: query})
    assert (found.prediction, found.features_used) == ("spam", [header[1]])
    assert next(iter(found.words)) == found.neighbours[0].shared_words[0] == word
    assert (word, True) in found.texts[0].neighbour(0).pieces()


def test_prose_becomes_the_feature_when_the_only_other_becomes_the_target(table):
    rows = [(text, at % 2 * 50 + at / 7) for at, (_, text) in enumerate(messages())]
    path = table(rows, ("review", "score"))
    assert features(read_table(path)) == {"score": ColumnKind.NUMBER}
    assert knn.load(path, estimate="score").classify({"review": "lunch at home"}).estimate > 50


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("who", "Braund{}, Mr. Owen Harris"),
        ("who", "ann{} smith"),
        ("name", "chevrolet chevelle malibu {}"),
        ("ref", "AB-{}-x"),
        ("contact", "someone.{}@example.org"),
        ("who", "王小明{}"),
        ("who", "สมชาย ใจดีมาก{}"),
    ],
)
def test_names_and_ids_stay_unused(table, heading, cell):
    rows = [("ab"[at % 2], cell.format(at * 37)) for at in range(60)]
    with pytest.raises(InputError, match="no usable feature"):
        knn.load(table(rows, ("class", heading)))


@pytest.fixture
def mixed(table):
    rows = [(f"P{at} Q", text, at % 7, label) for at, (label, text) in enumerate(messages())]
    return table(rows, ("name", "notes", "size", "class"))


def test_switching_on_makes_prose_a_text_and_names_a_category(mixed):
    read = read_table(mixed)
    assert features(read) == {"size": ColumnKind.NUMBER}
    on = read.with_role("notes", Role.FEATURE).with_role("name", Role.FEATURE)
    assert features(on) == {"name": "category", "notes": "text", "size": "number"}


@pytest.mark.parametrize("name", ["name", "notes"])
@pytest.mark.parametrize("kind", [ColumnKind.TEXT, ColumnKind.CATEGORY])
def test_the_copied_options_give_the_same_kinds(mixed, name, kind):
    fresh = read_table(mixed)
    changed = fresh.with_kind(name, kind).with_role(name, Role.FEATURE)
    options = column_options_for(Model.of(Document(changed)), fresh)
    assert features(with_columns(Document(fresh), options).table) == features(changed)
    assert features(changed)[name] is kind


def test_a_project_keeps_prose_that_it_stored_as_a_category(mixed, tmp_path):
    read = read_table(mixed)
    old = read.column("notes").as_kind(ColumnKind.CATEGORY)
    old = replace(old, role=Role.FEATURE, former_kind=ColumnKind.TEXT)
    save_work(tmp_path / "old.knn", Opened(Document(read.with_columns([old]))))
    found = knn.load(tmp_path / "old.knn").classify({"notes": "a prize", "size": 3})
    assert found.features_used == ["size"]


@pytest.mark.parametrize("used_only", [False, True])
def test_a_saved_project_gives_the_same_answer(mixed, tmp_path, used_only):
    analysis = knn.load(mixed, text="notes", auto=True)
    analysis.save(tmp_path / "saved.knn", used_only)
    case = {"notes": "claim a new prize", "size": 3}
    before, after = (one.classify(case) for one in (analysis, knn.load(tmp_path / "saved.knn")))
    assert after.chances == pytest.approx(before.chances)
    assert after.words == pytest.approx(before.words) and "prize" in after.words


def test_an_unrelated_edit_keeps_the_counted_terms(mixed):
    document = Document(read_table(mixed).with_role("notes", Role.FEATURE))
    model = Model.of(document)
    for name, is_kept in ("size", True), ("notes", False):
        edited = Model.of(document.with_table(document.table.with_cells(name, {0: "5"})), model)
        assert (
            edited.dataset.features[0].contents is model.dataset.features[0].contents
        ) == is_kept


def test_a_typed_or_pasted_text_keeps_its_meaning(table, run):
    text = 'Lunch, at "home" = 5;\nor dinner, mum?'
    path = table([("ham", text), *messages()])
    as_cell = '"' + text.replace('"', '""') + '"\n'
    for query in ("--set", f"text={text}"), ("--paste", text), ("--paste", as_cell):
        nearest = run("classify", path, *query, "--json")["neighbours"][0]
        assert (nearest["row"], nearest["distance"]) == (1, 0)
    analysis = knn.load(path)
    assert not analysis.classify({"text": " NA "}).voters
    assert knn.load(path, blank="-").classify({"text": "NA"}).voters
    pasted = analysis.paste("text\ncash, a prize\nlunch, at home\n")
    assert [one.texts[0].text for one in pasted] == ["cash, a prize", "lunch, at home"]


@pytest.mark.parametrize("model", [[], ["--auto"]])
def test_new_texts_in_a_second_file_are_compared(table, run, model):
    path = table(messages())
    fresh = [(label, f"{text}, friend") for label, text in messages(count=20, seed=1)]
    second = table([*fresh, ("ham", "NA")], name="new.csv")
    rows = run("predict", path, second, "--json", *model)["rows"]
    assert [row["predicted"] for row in rows] == [*(label for label, _ in fresh), None]
    assert not any("seen" in row["note"] for row in rows)
    assert run("evaluate", path, "--test-file", second, "--json", *model)["correct"] == 20
    ranked = run("rank", path, second, "--positive", "spam", "--why", "--json", *model)["rows"]
    assert {row["row"] for row in ranked[:10]} == set(range(1, 20, 2))


def test_a_second_file_may_be_a_plain_list_of_texts(table, write, run):
    second = write(
        'text\ncash, a prize\nlunch\n"dinner, or\nhome"\nwinner; claim, now, ok\n', "new.txt"
    )
    rows = run("predict", table(messages()), second, "--json")["rows"]
    assert [row["predicted"] for row in rows] == ["spam", "ham", "ham", "spam"]


def test_the_terminal_shortens_texts_and_lists_shared_words(table, run):
    path = table([("spam", "jackpot\n" + "and so on " * 3_000), *messages()])
    query = "--set", "text=Jackpot " + "and so on " * 3_000 + "prize", "-k", "1"
    printed = run("classify", path, *query, "--why")
    assert max(map(len, printed.splitlines())) < 200 and "“jackpot”" in printed
    assert "jackpot" in run("similar", path, *query, "--json")["neighbours"][0]["shared_words"]


def test_the_reason_names_words_and_nothing_rewrites_a_text(mixed):
    analysis = knn.load(mixed, text="notes", auto=True)
    found = analysis.classify({"notes": "Dear sir, a prize is waiting", "size": 3})
    assert analysis.why(found).sentence == "“spam” mainly because its text has “prize”."
    assert all("notes" not in one.changes for one in analysis.what_if(found))
    assert "notes" not in analysis.classify({"size": 3}, fill=True).query.fields


def test_reports_have_shared_words_in_bold_and_escape_the_rest(table, run, tmp_path, qapp):
    path = table([("spam", "<script>Jackpot</script> & more"), *messages()])
    query = "--set", "text=<i>jackpot</i>", "-k", "1"
    run("classify", path, *query, "--report", tmp_path / "case.html")
    run("report", path, *query, "-o", tmp_path / "all.html")
    for name in "case.html", "all.html":
        page = (tmp_path / name).read_text(encoding="utf-8")
        assert "&lt;script&gt;<b>Jackpot</b>&lt;/script&gt; &amp; more" in page
        assert not re.search("<script|<i>", page)


@given(st.text("ab \n", max_size=60), st.integers(8, 30))
def test_an_excerpt_fits_and_keeps_its_marks_on_their_words(text, most):
    spans = tuple(found.span() for found in re.finditer("a+", text))
    short = MarkedText(text, spans).excerpt(most)
    assert len(short.text) <= most and "\n" not in short.text
    assert "".join(part for part, _ in short.pieces()) == short.text
    assert all(set(part) == {"a"} if bold else "a" not in part for part, bold in short.pieces())
    assert bool(short.spans) == bool(spans)


def offered(table):
    model = Model.of(Document(table, settings=knn.Settings(auto=True)))
    offer = text_offer(model, model.score(Plan(knn.Folds(3))))
    return offer and offer.column


def test_a_text_is_offered_only_where_it_adds_something(table):
    labels, texts = zip(*messages(count=200), strict=True)
    shuffle = np.random.default_rng(0).permutation
    noise = shuffle(200) % 9
    telling = [at % 2 * 20 + at % 9 for at in range(200)]
    for notes, sizes, wanted in [
        (texts, noise, "notes"),
        (shuffle(texts), noise, None),
        (texts, telling, None),
    ]:
        path = table(zip(notes, sizes, labels, strict=True), ("notes", "size", "class"))
        assert offered(read_table(path)) == wanted


def test_the_notes_on_chocolate_are_offered(reference):
    read = read_table(reference / "chocolate.csv").with_target("rating", is_number=True)
    assert offered(read) == "notes"


def test_an_estimator_takes_text_and_its_copy_keeps_no_query():
    train = pd.DataFrame(messages(), columns=["type", "body"])
    model = NeighboursClassifier(text=["body"]).fit(train[["body"]], train["type"])
    new = pd.DataFrame({"body": ["a secret prize", "secret lunch", None]})
    assert model.predict(new)[:2].tolist() == ["spam", "ham"]
    twin = copy.deepcopy(model)
    texts = twin._predictor.dataset.features[0].contents
    assert not texts.holds(np.array([texts.size + 1.0])).any()
    assert twin.predict_proba(new) == pytest.approx(model.predict_proba(new))
    with pytest.raises(InputError, match="no such column"):
        NeighboursClassifier(text="notes").fit(train[["body"]], train["type"])
