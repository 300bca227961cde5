"""What a header's words say about the dates or the text under it."""

import re
from itertools import islice

from flatout.history.importing.recognising.statuses import CLOSINGS, FINISHED, MERGES, names_a_drop
from flatout.history.importing.recognising.words import phrase_of, phrases, words_of
from flatout.history.importing.roles import bare
from flatout.history.importing.table import Column

PLANNED, TOUCHED, OF_ANOTHER = "planned", "when it was last touched", "of something else"

_FILLERS = phrases(
    "date, dt, at, on, time, timestamp, ts, datetime, datum, am, fecha, data, de, le"
)
_PACKED_FILLER = re.compile(
    r"^date(?=....)|(?<=....)(date|datum|time)$|(?<=ed)(at|on)$|(日時|日期|日|时间)$"
)
_CREATIONS = phrases(
    "created, creation, create, erstellt, erstellung, erstellungs, créé, créée, creada, creado,"
    "creación, criado, criação, creato, creati, aangemaakt, utworzono, skapad, создано, 作成, 创建,"
    "angelegt, luotu, létrehozva, vytvořeno, vytvorené, oprettet, opprettet, oluşturulan, creat,"
    "oluşturuldu"
)
_RAISINGS = phrases("opened, open, raised, logged, filed, reported")
"""Each may be a ticket's creation, or a stage after others."""
_ENDINGS = FINISHED | phrases(
    "resolution, last resolved, cf last resolved, completion, close, closing, closure, finish,"
    "actual end, actual finish, abschluss, cierre, clôture, fechamento, fermeture, chiusura,"
    "resolución, resolução, conclusão, finalización, дата решения, дата закрытия, 解決, 解决"
)
_LAST_STEPS = phrases("delivery, deploy, deployment")
"""Deploy Date is an ending, and Deploy may be a stage with others after it."""
_LIKELY_ENDINGS = _LAST_STEPS | phrases(
    "end, ended, ende, fin, fim, accepted, merged, verified, archived, release, fixed, out, exit,"
    "stop, stopped, departure, departed, go live, published"
)
_DROPS = phrases("cancellation, cancel, rejection, removal")
_PLANS = phrases(
    "due, deadline, target, planned, expected, forecast, baseline, eta, promised, sla, reminder,"
    "snoozed, goal, förfallodatum, einddatum,"
    "geplant, frist, échéance, prévue, prévu, vencimiento, límite, prevista, previsto,"
    "prazo, scadenza, vervaldatum, termin, срок, határidő, määräpäivä, eräpäivä, forfaldsdato,"
    "forfallsdato"
)
_PLANNED_PARTS = ("duedate", "fallig", "期限", "期日", "予定日", "到期", "截止", phrase_of("기한"))
_PLANNING = phrases("plan, estimated, est, scheduled, projected, requested, desired, required")
_BOUNDS = phrases("start, end, finish, completion, delivery, done, release, by")
_TOUCHES = phrases(
    "last, latest, updated, update, modified, viewed, changed, edited, comment, commented, touched,"
    "synced, exported, export, snapshot, zuletzt, letzte, geändert, aktualisiert, dernier,"
    "dernière, modifié, modification, actualizada, actualizado, actualización, modificado, última,"
    "último, atualizado, atualização, alterada, alterado, aggiornato, aggiornamento, bijgewerkt,"
    "laatst, zaktualizowano, uppdaterad, обновлено, обновлен, изменено, последний, päivitetty,"
    "frissítve, aktualizováno, aktualizované, opdateret, oppdatert, güncellendi, güncellenen,"
    "actualizat, bearbeitet"
)
_TOUCHED_PARTS = re.compile(
    r"^(last|updat|modif|changed|export|moved$|activity$|delta$)|miseajour|更新|最終|最后"
    r"|(state|status|stage|column|category|blocked)(change|since|transition|entered)"
)
_THINGS = phrases(
    "cycle, epic, sprint, iteration, milestone, project, parent, version, release, initiative,"
    "board, team, repo, repository, user, author, assignee, account, customer, attachment, worklog"
)
_THEIR_DATES = _CREATIONS | phrases("start, started, starts, end, ends, completed, closed, begin")
_NO_DATES = re.compile(
    r"id|key|sprint(?!backlog|ready).*|(fix)?versions?|release|milestone|title|name|summary|"
    r"customfield.*"
)
_ALSO_IN_STAGES = phrases("last, edited, comment, update, export, release")
_NOTES = phrases("note, notes, comment, comments, remarks, notiz, kommentar, notas, commentaire")
_TITLES = phrases(
    "title, summary, subject, description, headline, titel, zusammenfassung, titre, résumé, título,"
    "resumen, resumo, titolo, riepilogo, тема, заголовок, 要約, 件名, タイトル, 标题"
)


def subject_of(header: str) -> str:
    """The same for Closed, closed_at and Date Closed."""
    words = words_of(bare(header))
    return _PACKED_FILLER.sub("", "".join(word for word in words if word not in _FILLERS))


def is_creation(header: str) -> bool:
    return subject_of(header) in _CREATIONS


def is_raising(header: str) -> bool:
    return subject_of(header) in _RAISINGS


def is_ending(header: str) -> bool:
    subject = subject_of(header).lstrip("0123456789")
    return subject in _ENDINGS or (subject in _LAST_STEPS and _says_date(header))


def _says_date(header: str) -> bool:
    return subject_of(header) != phrase_of(bare(header))


def is_likely_ending(header: str) -> bool:
    return subject_of(header) in _LIKELY_ENDINGS


def is_closing(header: str) -> bool:
    return subject_of(header) in CLOSINGS


def is_merge(header: str) -> bool:
    return subject_of(header) in MERGES


def is_drop(header: str) -> bool:
    return (subject := subject_of(header)) in _DROPS or names_a_drop(subject)


def is_reopening(header: str) -> bool:
    return subject_of(header).removeprefix("last") in ("reopened", "reopen")


def is_of_another(header: str) -> bool:
    return not _THINGS.isdisjoint(set(words_of(header)) - {"board"})


def why_no_stage(header: str) -> str | None:
    """None if a ticket may have entered a stage on the dates under it."""
    if is_ending(header) or is_drop(header):
        return None
    words, phrase = set(words_of(bare(header))), phrase_of(bare(header))
    if (
        words & _PLANS
        or (words & _PLANNING and words & _BOUNDS)
        or phrase.startswith(("target", "planned", "expected"))
        or any(part in phrase for part in _PLANNED_PARTS)
    ):
        return PLANNED
    is_task = re.match(
        r"(?i)(update|export) (?!date|time|at\b|on\b)\w", header
    )  # as Update Docs is
    if not is_task and (words & _TOUCHES or _TOUCHED_PARTS.search(subject_of(header))):
        return TOUCHED
    if (words & _THINGS and words & _THEIR_DATES) or _NO_DATES.fullmatch(phrase):
        return OF_ANOTHER
    return None


def may_be_stage(header: str) -> bool:
    """Whether only one word speaks against it, and boards use that word too, as in Last Check."""
    words = words_of(bare(header))
    rest = [word for word in words if word not in _ALSO_IN_STAGES]
    is_plain = len(rest) == len(words) - 1 and not _says_date(header)
    return is_plain and why_no_stage(" ".join(rest)) is None


def is_note(header: str) -> bool:
    return not (_TITLES | _NOTES).isdisjoint(words_of(header))


def is_title(header: str) -> bool:
    return phrase_of(bare(header)) in _TITLES - {"description"} | {"name", "cardname", "taskname"}


def names_titles(header: str, column: Column) -> bool:
    """Stricter than `holds_titles`, since a kind may be a phrase such as User Story."""
    lengths = [len(cell.split()) for cell in islice(column, 200)]
    is_named = not _TITLES.isdisjoint(words_of(header)) or phrase_of(header) == "name"
    return is_named or sum(lengths) >= 3 * len(lengths)


def holds_titles(header: str, column: Column) -> bool:
    """By its header, or because its cells are phrases and not names such as A-1 or Case 1."""
    if not _TITLES.isdisjoint(words_of(header)):
        return True
    cells = [cell.split() for cell in islice(column, 200) if cell.strip()]
    wordy = sum(
        len(words) > 2
        or (not any(map(str.isdigit, words[-1])) and (len(words) > 1 or not words[0].isascii()))
        for words in cells
    )
    return 2 * wordy > len(cells)
