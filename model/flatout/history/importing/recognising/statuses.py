"""Whether a status or a resolution says that a ticket is done, dropped or open."""

import re
from collections import Counter
from collections.abc import Iterable

from flatout.history.importing.recognising.words import phrase_of, phrases, words_of
from flatout.history.importing.table import BLANKS

OUTCOMES = DONE, DROPPED, OPEN = ("done", "dropped", "open")

FINISHED = phrases(
    "done, closed, resolved, completed, complete, finished, deployed, released, shipped, delivered,"
    "live, production, in production, prod, erledigt, fertig, geschlossen, gelöst, abgeschlossen,"
    "terminé, terminée, terminé(e), fini, fait, résolu, résolue, fermé, fermée, clos, clôturé,"
    "finalizada, finalizado, hecho, listo, cerrada, cerrado, resuelta, resuelto, terminado,"
    "completado, completada, concluído, concluída, itens concluídos, resolvido, resolvida,"
    "fechado, fechada, feito, completato, completata, fatto, chiuso, chiusa, risolto, risolta,"
    "gereed, klaar, opgelost, gesloten, afgerond, gotowe, rozwiązane, zamknięte, zakończone,"
    "klar, klart, löst, stängd, valmis, hotovo, vyřešeno, готово, выполнено, закрыт, закрыта,"
    "закрыто, решен, решена, решено, завершено, 完了, 解決済み, クローズ, 完成, 已完成, 已解决,"
    "已关闭, 완료, 해결됨, 종료, solved, ratkaistu, megoldva, çözümlendi, rezolvat, vyriešené,"
    "løst, lukket, færdig, ferdig, çözüldü, tamamlandı, tamam, kész"
)
ABANDONED = phrases(
    "won't do, won't fix, will not do, will not fix, duplicate, duplicated, cannot reproduce,"
    "cancelled, canceled, declined, rejected, abandoned, withdrawn, obsolete, invalid, removed,"
    "discarded, dropped, deleted, descoped, out of scope, scrapped, aborted, void, superseded,"
    "expired, not a bug, not a problem, not planned, not needed, not doing, not required,"
    "can't reproduce, not reproducible,"
    "no longer needed, duplikat, wird nicht erledigt, wird nicht behoben, abgebrochen, abgelehnt,"
    "verworfen, storniert, doublon, annulé, annulée, abandonné, abandonnée, rejeté, refusé,"
    "duplicado, duplicada, cancelado, cancelada, rechazado, rechazada, descartado, descartada,"
    "rejeitado, duplicato, annullato, annullata, rifiutato, geannuleerd, afgewezen, duplicaat,"
    "anulowane, odrzucone, avbruten, dubblett, avvisad, duplikát, zrušeno,"
    "peruttu, отменено, отменен, отменена, отклонено, дубликат, 重複,"
    "キャンセル, 中止, 却下, 対応しない, 重复, 取消, 已取消, 취소, 취소됨, 중복"
)
_UNDER_WAY = phrases(
    "open, opened, reopened, reopen, new, to do, backlog, triage, unconfirmed, confirmed, assigned,"
    "active, doing, started, unstarted, not started, in progress, indeterminate, in development,"
    "development, dev, selected for development, ready, ready for development, ready for review,"
    "ready for test, review, in review, code review, patch available, test, testing, in test,"
    "in testing, qa, in qa, uat, blocked, on hold, waiting, pending, proposed, committed, draft,"
    "unresolved, requested, reported, submitted,"
    "offen, neu, zu erledigen, aufgaben, in arbeit, in bearbeitung,"
    "erneut geöffnet, wiedereröffnet, nicht erledigt, ouvert, ouverte, à faire, en cours, rouvert,"
    "rouverte, réouvert, non résolu, abierta, abierto, por hacer, tareas por hacer, en curso,"
    "en progreso, reabierta, reabierto, sin resolver, aberto, aberta, a fazer, tarefas pendentes,"
    "itens pendentes, em andamento, reaberto, reaberta, não resolvido, aperto, aperta, da fare,"
    "da completare, in corso, riaperto, riaperta, non risolto, te doen, nog doen, actief, bezig,"
    "in uitvoering, heropend, do zrobienia, w toku, otwarte, ponownie otwarte, att göra, pågående,"
    "открыт, открыта, к выполнению, сделать, в работе, переоткрыт, переоткрыта, не решен,"
    "нет решения, オープン, 未着手, 進行中, 対応中, 再オープン, 未解決, 待办, 处理中, 正在进行,"
    "重新打开, 未解决, 해야 할 일, 진행 중, 미해결"
)
_BEFORE_WORK = phrases(
    "created, creation, open, opened, reopened, new, to do, triage, triaged, in triage,"
    "needs triage, unconfirmed, confirmed, unstarted, not started, unscheduled, icebox, inbox,"
    "idea, ideas, funnel, options, proposed, requested, reported, submitted, approved, planned,"
    "scheduled, prioritized, prioritised, queued, next, up next, next up, ready, ready to start,"
    "ready for dev, ready for development, ready for work, ready for sprint, selected,"
    "selected for development, refinement, in refinement, refined, grooming, groomed, on hold,"
    "to be done, later, someday, wishlist, not ready, parked, parking lot, raised, logged,"
    "blocked, deferred, erstellt, offen, neu, zu erledigen, aufgaben, bereit, créé, ouvert,"
    "ouverte, nouveau, à faire, prêt, creada, creado, abierta, abierto, nuevo, nueva, por hacer,"
    "tareas por hacer, pendiente, criado, aberto, aberta, novo, a fazer, tarefas pendentes,"
    "itens pendentes, aperto, aperta, nuovo, da fare, da completare, te doen, nog doen, nieuw,"
    "do zrobienia, otwarte, nowe, att göra, открыт, открыта, новая, к выполнению, сделать, бэклог,"
    "オープン, 未着手, 未対応, 新規, バックログ, 待办, 待处理, 해야 할 일, 백로그"
)
_MADE = phrases(
    "fixed, implemented, verified, merged, behoben, umgesetzt, corrigé, corregido, solucionado,"
    "corrigido, исправлено, 修正済み, 已修复"
)
_NOTHING_MADE = phrases(
    "incomplete, works for me, works as designed, works as intended, working as intended,"
    "as designed, by design, auto closed, timed out, stale, inactive, moved, later, remind,"
    "deferred, postponed, out of date, outdated, spam, answered, information provided, workaround,"
    "feedback received, known error, insufficient data, unvollständig, incomplet, incompleto,"
    "incompleta, cut, copied to backlog, dupe, dublet, irreproducible, unreproducible, unfixable,"
    "user error, trash, yapılmayacak, 被否决"
)
_UNRESOLVED = phrases(
    "unresolved, reopened, nicht erledigt, ungelöst, non résolu, sin resolver, não resolvido,"
    "non risolto, onopgelost, nierozwiązane, не решен, нет решения, 未解決, 未解决, 미해결"
)
_NEGATIONS = phrases(
    "no, not, never, wont, cannot, cant, unable, nicht, kein, keine, ne, non, pas, impossible,"
    "não, niet, geen, nie, inte, ej, ikke, ei, nem, nelze, nebude, не, нет, невозможно"
)
CLOSINGS = phrases(
    "closed, close, closing, closure, geschlossen, fermé, fermée, fermeture, clôture, cerrado,"
    "cerrada, cierre, fechado, fechada, fechamento, chiuso, chiusura, gesloten, закрыт, クローズ"
)
MERGES = phrases(
    "merged, merge, gemergt, zusammengeführt, fusionné, fusionnée, fusion, fusionado, fusionada,"
    "mesclado, mesclada, mesclagem, unito, samengevoegd, scalone, слит, слияние, マージ,"
    "マージ済み, 合并, 已合并, 병합, 병합됨"
)
_DELIVERED = phrases("done, deployed, released, shipped, delivered, complete, completed, finished")
# Alone, each of these means done. Before another word it means ready, as in Listo para pruebas.
_READY = phrases(
    "listo, lista, fertig, klaar, gereed, klar, klart, gotowe, готово, valmis, kész, færdig,"
    "ferdig, hotovo, pronto, pronta, prêt, bereit"
)
_FOR = phrases("para, pour, für, zum, zur, voor, om, per, för, for, til, att, do, na, k, к, для")
_MOST_WORDS = 5  # of a resolution, as in No se va a hacer
_NEGATED = ("cannot", "cant", "wont", "nota", "notour")
_NEGATED_AT_THE_END = ("ない", "せず", "不可", "不能", "않음", "없음")
_CONNECTIVES = phrases("of, by, as, from, due, because, per, in, after, de, del, von, par, por")
# How the words begin that a resolution denies, as in Not a Bug and No se puede reproducir.
_DENIED = tuple(
    phrases(
        "repro, replic, fix, do, bug, defect, issue, problem, plan, need, requir, appl, valid,"
        "action, implement, relevan, support, scope, respon, info, our, pursu, work, happen,"
        "hacer, hará, puede, corr, solu, resol, error"
    )
)
_ENGLISH_NEGATIONS = phrases("no, not, never, wont, cannot, cant, unable")
_OF_A_CHANGE = phrases("more, anymore, now, again, since, mehr, más, mais, più, meer, больше")
_SIGNS_OF_DROPS = ("cancel", "wont", "abandon", "duplicat", "duplikat", "obsolet")


def status_outcome(value: str) -> str | None:
    """None if its words do not say."""
    words = [word for word in words_of(value) if not word.isdigit()]
    phrase = "".join(words)
    if phrase in _UNDER_WAY:
        return OPEN
    if len(words) > 1 and words[0] in _READY and words[1] in _FOR:
        return OPEN
    is_short = len(words) <= _MOST_WORDS
    if phrase in ABANDONED or (is_short and any(w.startswith(_SIGNS_OF_DROPS) for w in words)):
        return DROPPED
    if phrase in FINISHED or phrase in _MADE:
        return DONE
    if words and words[0] in FINISHED:  # such as Closed - Not a Bug
        return DROPPED if resolution_outcome(" ".join(words[1:])) == DROPPED else DONE
    return DROPPED if phrase in _NOTHING_MADE and phrase.startswith(("works", "auto")) else None


def names_a_drop(name: str) -> bool:
    """Stricter than a status is read, since a stage or an activity may be Duplicate Check."""
    return re.sub("^closed(as)?", "", phrase_of(name)) in ABANDONED


def resolution_outcome(value: str) -> str | None:
    """A resolution that denies something, such as Not Reproducible, says why nothing was made."""
    words, phrase = words_of(value), phrase_of(value)
    if not phrase or value.strip().lower() in BLANKS:
        return None
    if phrase in _UNRESOLVED:
        return OPEN
    if phrase in FINISHED or phrase in _MADE or words[0] in _MADE:
        return DONE
    if words[0] in _DELIVERED:  # such as Done, no release needed
        return DROPPED if "".join(words[1:]) in ABANDONED else DONE
    if len(words) > _MOST_WORDS:  # a note, whose words may be about anything
        return None
    is_denied = (
        not _NEGATIONS.isdisjoint(words)
        or phrase.startswith((*_NEGATED, "不", "无法"))
        or phrase.endswith(tuple(map(phrase_of, _NEGATED_AT_THE_END)))
    )
    if is_denied or phrase in _NOTHING_MADE:
        return DROPPED
    outcome = status_outcome(value)
    return None if outcome == OPEN else outcome


def category_outcome(value: str) -> str | None:
    """Of the tool's own grouping of statuses, or of a column such as is_completed."""
    flags = {"true": DONE, "yes": DONE, "false": OPEN, "no": OPEN}
    return flags.get(phrase_of(value)) or status_outcome(value)


def may_go_on(value: str) -> bool:
    """Whether it ends some teams' work, and in others is a step before Closed."""
    words = words_of(value)
    is_qualified = len(words) > 1 and words[0] in FINISHED - CLOSINGS  # as Done by dev is
    is_qualified &= phrase_of(value) not in FINISHED and FINISHED.isdisjoint(words[1:])
    return is_qualified or phrase_of(value) in _MADE | {"resolved"}


def means_no_end(cell: str) -> bool:
    """Of what stands where the date of an ending would: any words but those of an ending."""
    is_words = not any(map(str.isdigit, cell))
    is_error = (
        cell.startswith("#") or phrase_of(cell) in ("invaliddate", "unknown", "x") or "✓" in cell
    )
    return is_words and not is_error and category_outcome(cell) in (None, OPEN)


def is_free_text(cells: Iterable[str], fewest_words: int = 3) -> bool:
    """Whether people typed these, each in their own words, and did not pick them from a list."""
    counts = Counter(cell.strip() for cell in cells if cell.strip().lower() not in BLANKS)
    # Nobody picks from a list a different phrase every time, and never a usual one.
    if len(counts) > 2 and all(
        count == 1 and len(words_of(value)) >= fewest_words and not _is_listed(value)
        for value, count in counts.items()
    ):
        return True
    notes = sum(count == 1 and _is_note(value, fewest_words) for value, count in counts.items())
    return 2 * notes > len(counts)


def _is_listed(value: str) -> bool:
    return phrase_of(value) in ABANDONED | FINISHED | _UNDER_WAY | _NOTHING_MADE


def _is_note(value: str, fewest_words: int) -> bool:
    words = words_of(value)
    if len(words) > _MOST_WORDS:
        return True
    # A short denial is a resolution, such as No se puede reproducir.
    openings = {*_NEGATIONS, "ready", "waiting", *_READY}
    is_usual = _is_listed(value) or not openings.isdisjoint(words[:2])
    return len(words) >= fewest_words and not is_usual and words[0] not in FINISHED


def only_sounds_dropped(value: str) -> bool:
    """No more crashes and Removed duplicate rows do. Not a Bug and Duplicate of 12 are drops."""
    words = words_of(value)
    if len(words) < 3 or _is_listed(value):
        return False
    clauses = re.split(r"[,;:(.–—]| - ", value)
    if any(phrase_of(clause) in ABANDONED | _NOTHING_MADE for clause in clauses):
        return False
    if words[0] in FINISHED:  # as in Closed as duplicate
        words = words[1 + (words[1] in _CONNECTIVES) :]
    for at in range(1, len(words) + 1):
        is_whole = at == len(words) or words[at] in _CONNECTIVES or words[-1].isdigit()
        if is_whole and "".join(words[:at]) in ABANDONED | _NOTHING_MADE:
            return False
    negations = _NEGATIONS.intersection(words)
    # In other languages, too few of the words are known to tell what is denied.
    is_usual = any(word.startswith(_DENIED) for word in words) or negations - _ENGLISH_NEGATIONS
    denies = negations and is_usual
    return not (denies and _OF_A_CHANGE.isdisjoint(words))


def precedes_work(status: str) -> bool:
    """Whether a ticket with this status, or in a stage of this name, has yet to be started."""
    words = [word for word in words_of(status) if not word.isdigit()]
    return "".join(words) in _BEFORE_WORK or "backlog" in words
