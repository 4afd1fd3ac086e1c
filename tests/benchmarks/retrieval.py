"""Retrieval quality and speed: python -m tests.benchmarks.retrieval DATA [--only policies pointers judged speed]

DATA holds BEIR sets (corpus.jsonl, queries.jsonl, qrels.tsv) and policy sets (docs/, questions.jsonl, pointers.jsonl).
"""

import argparse
import json
import math
import random
import re
import statistics
import time
from collections import defaultdict
from pathlib import Path

import bm25s
import Stemmer
from rank_bm25 import BM25Okapi

from retrieval.search import Index, looks_like_cross_reference, search_docs, search_with_retry
from retrieval.search.documents.chunking import Chunk
from retrieval.search.pointers.checks import check_text
from retrieval.search.text.languages import word_lists


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line.strip()]


def policies(data):
    for path in sorted(data.glob("*/questions.jsonl")):
        index, questions = Index.from_path(path.parent / "docs"), rows(path)
        rival = bm25s_search([f"{chunk.heading} {chunk.text}" for chunk in index.chunks], index.language)
        baseline = sum(row["answer_contains"] in index.chunks[rival(row["question"])[0]].text for row in questions)
        first = final = top_three = retried = 0
        for question in questions:
            search = search_with_retry(index, question["question"])
            found = [question["answer_contains"] in hit.text for hit in search.results]
            first += any(question["answer_contains"] in hit.text for hit in search.attempts[0].results[:1])
            final, top_three, retried = (
                final + any(found[:1]),
                top_three + any(found),
                retried + (len(search.attempts) > 1),
            )
        print(
            f"{path.parent.name}: of {len(questions)} questions, answer first in {first} at attempt 1 and {final} "
            f"after the loop ({retried} retried); in the top three in {top_three}; bm25s first in {baseline}"
        )


def pointers(data):
    detectors = {"basic rule": looks_like_cross_reference, "loop's check": lambda text: check_text(text).is_pointer}
    for path in sorted(data.glob("*/pointers.jsonl")):
        sections = rows(path)
        for name, flags in detectors.items():
            flagged = [section["pointer_only"] for section in sections if flags(section["text"])]
            right, wanted = sum(flagged), sum(section["pointer_only"] for section in sections)
            f1 = 2 * right / (len(flagged) + wanted)
            print(f"{path.parent.name}, {name}: flags {len(flagged)}, {right} of the {wanted} pointers; F1 {f1:.3f}")


def ndcg_at_10(doc_ids, grades):
    def gain(found):
        return sum(grade / math.log2(rank + 2) for rank, grade in enumerate(found[:10]))

    return gain([grades.get(doc_id, 0) for doc_id in dict.fromkeys(doc_ids)]) / gain(sorted(grades.values())[::-1])


def bm25s_search(texts, language, keep_stop_words=False):
    """bm25s with its defaults, Snowball stems and its stop words, as a function from a query to ten positions."""
    options = {
        "stopwords": None if keep_stop_words else language,
        "stemmer": Stemmer.Stemmer(word_lists(language)["stemmer"]),
        "show_progress": False,
    }
    engine = bm25s.BM25()
    engine.index(bm25s.tokenize(texts, **options), show_progress=False)
    return lambda query: engine.retrieve(bm25s.tokenize(query, **options), k=10, show_progress=False).documents[0]


def judged(data):
    for folder in sorted(path.parent for path in data.glob("*/qrels.tsv")):
        grades = defaultdict(dict)
        for line in (folder / "qrels.tsv").read_text().splitlines()[1:]:
            query_id, doc_id, grade = line.split("\t")
            grades[query_id][doc_id] = int(grade)
        corpus, index = rows(folder / "corpus.jsonl"), Index.from_path(folder / "corpus.jsonl")
        rival = bm25s_search([f"{row.get('title', '')} {row['text']}" for row in corpus], index.language)
        scores = defaultdict(list)
        for query in rows(folder / "queries.jsonl"):
            search = search_with_retry(index, query["text"], k=10)
            rankings = {
                "bm25s": [corpus[position]["_id"] for position in rival(query["text"])],
                "search_docs": [hit.doc_id for hit in search.attempts[0].results],
                "search_with_retry": [hit.doc_id for hit in search.results],
            }
            for name, ranking in rankings.items():
                scores[name].append(ndcg_at_10(ranking, grades[query["_id"]]))
        means = ", ".join(f"{name} {statistics.mean(values):.3f}" for name, values in scores.items())
        print(f"{folder.name} ({index.language}), nDCG@10: {means}")


def median_ms(search, queries):
    search(queries[0])
    times = []
    for query in queries:
        start = time.process_time()
        search(query)
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times)


def speed(data, size=100_000):
    """Chunks of three random sentences from the English sets. Every engine's time includes analysing the query."""
    sets = [path.parent for path in sorted(data.glob("*/corpus.jsonl")) if Index.from_path(path).language == "en"]
    sentences = [
        s for folder in sets for row in rows(folder / "corpus.jsonl") for s in re.split(r"(?<=\.) ", row["text"])
    ]
    chance = random.Random(0)
    texts = [" ".join(chance.sample(sentences, 3)) for _ in range(size)]
    queries = chance.sample([row["text"] for folder in sets for row in rows(folder / "queries.jsonl")], 60)

    start = time.process_time()
    index = Index(Chunk(f"{number}-000", str(number), "", "", text) for number, text in enumerate(texts))
    print(f"{size:,} chunks indexed in {time.process_time() - start:.1f} s of CPU time")
    stock = BM25Okapi([re.findall(r"\w+", text.lower()) for text in texts])
    engines = {
        "search_docs": lambda query: search_docs(index, query, 10),
        "search_with_retry": lambda query: search_with_retry(index, query, k=10),
        "bm25s": bm25s_search(texts, "en"),
        # Its choice of the top ten is much quicker when few scores are zero.
        "bm25s, stop words kept": bm25s_search(texts, "en", keep_stop_words=True),
        "rank-bm25": lambda query: stock.get_top_n(re.findall(r"\w+", query.lower()), texts, 10),
    }
    times = {name: median_ms(search, queries) for name, search in engines.items()}
    for name, taken in times.items():
        print(f"{name}: median {taken:.2f} ms of CPU time, {taken / times['search_docs']:.1f} times search_docs")


def main():
    parts = {part.__name__: part for part in (policies, pointers, judged, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.data)


if __name__ == "__main__":
    main()
