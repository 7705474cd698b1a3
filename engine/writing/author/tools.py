"""The co-author's tools. Each begins by getting its verdict."""

import asyncio
import heapq
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from engine.files import one_line, storable_text
from engine.models.tools import BadCall, Function, function
from engine.names import counted, name_key, shorten
from engine.prompt.sentences import pieces
from engine.search.terms import folded, terms
from engine.writing.author.arguments import Editing, Listing, Reading, Searching, Writing
from engine.writing.author.documents import FOLDERS, Document, Documents
from engine.writing.author.paging import pages_of
from engine.writing.author.verdicts import Readers, Verdict, tidy, verdict
from engine.writing.revising.edits import replaced

_HITS = 8
_HIT_LENGTH = 240


@dataclass(slots=True)
class Bench:
    """What one round's calls work on."""

    documents: Documents
    readers: Readers
    page_tokens: int
    reasons: list[str] = field(default_factory=list)

    def judge(self, path: str, *, changes: bool = False) -> Verdict:
        found = verdict(path, changes=changes, readers=self.readers)
        if found.ruling == "deny":
            raise BadCall(f"Verdict: deny. {found.reason}")
        return found

    async def under(self, folder: str) -> list[Document]:
        self.judge(folder)
        key, found = name_key(tidy(folder)), []
        for top in (key.partition("/")[0],) if key else FOLDERS:
            if verdict(top, changes=False, readers=self.readers).ruling == "allow":
                own = (await self.documents.folder(top)).items()
                found += [one for at, one in own if f"{at}/".startswith(f"{key}/") or not key]
        return found

    def pages(self, text: str) -> list[str]:
        return pages_of(text, page_tokens=self.page_tokens)

    async def change(self, document: Document, text: str, why: str, given: Verdict) -> str:
        await self.documents.change(document, storable_text(text))
        self.reasons += [why] if why.strip() else []
        if given.ruling == "ask":
            return f"Verdict: ask. {given.reason} {document.path} is proposed, and not yet changed."
        return f"Verdict: allow. {document.path} is {'saved' if text.strip() else 'removed'}."


@function(doing="Looking through the documents")
async def list_documents(bench: Bench, given: Listing) -> str:
    """List the documents in a folder."""
    rows = [
        f"{one.path} ({', '.join(filter(None, (one.remark, _size(one))))})"
        for one in await bench.under(given.folder)
    ]
    if name_key(tidy(given.folder)) == "lore":
        books = (await bench.documents.library()).books
        rows = [*(f"{folder}/ (a lorebook)" for folder in books), *rows]
    pages = bench.pages("\n".join(rows) or "There is nothing there.")
    return f"Verdict: allow. {_position(pages, given.page)}\n{pages[given.page - 1].strip()}"


@function(doing="Reading")
async def read(bench: Bench, given: Reading) -> str:
    """Read one page of a document."""
    bench.judge(given.path)
    document = await bench.documents.find(tidy(given.path))
    pages = await asyncio.to_thread(bench.pages, document.text or "(empty)")
    heading = document.path + f" ({document.remark})" * bool(document.remark)
    position = _position(pages, given.page)
    return f"Verdict: allow. {heading}. {position}\n\n{pages[given.page - 1].strip()}"


@function(doing="Searching")
async def search(bench: Bench, given: Searching) -> str:
    """Find the sentences that have some words, with their documents and pages."""
    documents = await bench.under(given.folder)
    if not given.query.strip():
        raise BadCall("Give some words to look for.")
    rows = []
    for document, page, sentence in await asyncio.to_thread(_hits, bench, documents, given.query):
        rows.append(f"{document.path}, page {page}: {sentence}")
    return "Verdict: allow.\n" + bench.pages("\n".join(rows) or "Nothing was found.")[0].strip()


@function(doing="Editing")
async def edit(bench: Bench, given: Editing) -> str:
    """Replace one passage of a document, and leave the rest as it is."""
    found = bench.judge(given.path, changes=True)
    document = await bench.documents.find(tidy(given.path))
    text = await asyncio.to_thread(replaced, document.text, given.old, given.new)
    return await bench.change(document, text, given.why, found)


@function(doing="Writing")
async def write(bench: Bench, given: Writing) -> str:
    """Replace a document's text, add to its end, or begin a note or a lore entry. An empty text
    removes a note or an entry."""
    found = bench.judge(given.path, changes=True)
    document = await bench.documents.find(tidy(given.path), or_new=bool(given.text.strip()))
    pages = await asyncio.to_thread(bench.pages, document.text)
    if given.append:
        text = f"{document.text}\n\n{given.text}"
    elif given.page:
        _position(pages, given.page)
        page = pages[given.page - 1]
        pages[given.page - 1] = given.text.strip() + page[len(page.rstrip()) :]
        text = "".join(pages)
    elif len(pages) > 1 and given.text.strip():
        raise BadCall(f"It has {len(pages)} pages. Give the page to replace, or use edit.")
    else:
        text = given.text
    return await bench.change(document, text, given.why, found)


def _size(document: Document) -> str:
    return counted(len(document.text), "character")


def _position(pages: Sequence[str], page: int) -> str:
    if not 1 <= page <= len(pages):
        raise BadCall(f"It has {counted(len(pages), 'page')}.")
    return f"Page {page} of {len(pages)}."


def _hits(
    bench: Bench, documents: Sequence[Document], query: str
) -> list[tuple[Document, int, str]]:
    """The phrase itself comes first, and then the sentences with most of its words."""
    phrase, wanted = folded(one_line(query)), set(terms(query))
    scored = []
    for document in documents:
        start = 0
        for piece in pieces(document.text):
            at, shared = folded(piece).find(phrase), wanted.intersection(terms(piece))
            if at >= 0 or shared:
                scored.append(((at >= 0, len(shared)), document, start + max(at, 0), piece, at))
            start += len(piece)
    hits, page_ends = [], dict[str, list[int]]()
    for _, document, start, piece, at in heapq.nlargest(_HITS, scored, key=lambda one: one[0]):
        if document.path not in page_ends:
            page_ends[document.path] = list(accumulate(map(len, bench.pages(document.text))))
        page = bisect_right(page_ends[document.path], start) + 1
        excerpt = one_line(piece[max(at - _HIT_LENGTH // 2, 0) :])
        hits.append((document, page, shorten(excerpt, _HIT_LENGTH)))
    return hits


# A function of that name would hide the builtin.
_LIST = replace(list_documents, tool=replace(list_documents.tool, name="list"))
TOOLS: tuple[Function[Bench], ...] = (_LIST, read, search, edit, write)
