"""Retrieval quality and speed: python -m tests.benchmarks.retrieval DATA [--only handbooks judged speed]

DATA holds BEIR sets (corpus.jsonl, queries.jsonl, qrels.tsv) and handbooks (docs/, questions.jsonl). The two default
embedding models are downloaded if they are missing. Every third question of each kind was left unread during tuning.
"""

import argparse
import json
import math
import random
import re
import statistics
import time
from collections import Counter, defaultdict
from pathlib import Path

import bm25s
import numpy as np
import Stemmer

from retrieval.search import Index, Tuning, search_docs, search_with_retry
from retrieval.search.documents.chunking import Chunk
from retrieval.search.meaning import models
from retrieval.search.meaning.similarity import Meaning
from retrieval.search.meaning.vectors import Vectors, passages_of
from retrieval.search.text.languages import word_lists

RANKINGS = {name: Tuning(ranking=name) for name in ("keywords", "hybrid")}


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line.strip()]


def embedder_for(language):
    models.download(models.default_for(language))
    return models.load(models.default_for(language))


def embedded(path):
    index, vectors = Index.from_path(path), Vectors()
    embedder = embedder_for(index.language)
    list(vectors.add(embedder, index.chunks, index.common_words))
    index.meaning = Meaning(embedder, vectors, index.chunks)
    return index


def marks(question, search):
    """What is measured on this question, and whether each holds."""
    answers = question["answers"] if "answers" in question else [[question["answer_contains"]]]

    def answers_part(hits, phrases):
        return any(" ".join(phrase.split()) in " ".join(hit.text.split()) for hit in hits for phrase in phrases)

    if not answers:
        return {"unanswerable, not passed": search.outcome != "passed"}
    if len(answers) > 1:
        return {"both parts in the top 3": all(answers_part(search.results[:3], phrases) for phrases in answers)}
    if answers_part(search.results[:1], answers[0]):
        return {"answer first": True, "right, but not passed": search.outcome != "passed"}
    return {"answer first": False, "wrong, but passed": search.outcome == "passed"}


def handbooks(data):
    for path in sorted(data.glob("*/questions.jsonl")):
        index, questions = embedded(path.parent / "docs"), rows(path)
        for name, tuning in RANKINGS.items():
            seen, results = Counter(), {"all": defaultdict(list), "unread": defaultdict(list)}
            for question in questions:
                kind = question.get("kind")
                seen[kind] += 1
                for mark, holds in marks(
                    question, search_with_retry(index, question["question"], tuning=tuning)
                ).items():
                    results["all"][mark].append(holds)
                    if kind and seen[kind] % 3 == 0:
                        results["unread"][mark].append(holds)
            for group, found in results.items():
                if found:
                    counts = "; ".join(f"{mark} {sum(found[mark])}/{len(found[mark])}" for mark in sorted(found))
                    print(f"{path.parent.name}, {name}, {group}: {counts}")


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
    ratios = defaultdict(list)
    for folder in sorted(path.parent for path in data.glob("*/qrels.tsv")):
        grades = defaultdict(dict)
        for line in (folder / "qrels.tsv").read_text().splitlines()[1:]:
            query_id, doc_id, grade = line.split("\t")
            grades[query_id][doc_id] = int(grade)
        corpus, index = rows(folder / "corpus.jsonl"), embedded(folder / "corpus.jsonl")
        rival = bm25s_search([f"{row.get('title', '')} {row['text']}" for row in corpus], index.language)
        scores, doubted = defaultdict(list), defaultdict(list)
        for query in rows(folder / "queries.jsonl"):
            rankings = {"bm25s": [corpus[position]["_id"] for position in rival(query["text"])]}
            for name, tuning in RANKINGS.items():
                search = search_with_retry(index, query["text"], k=10, tuning=tuning)
                rankings[name] = [hit.doc_id for hit in search.results]
                if search.results and search.results[0].doc_id in grades[query["_id"]]:
                    doubted[name].append(search.outcome != "passed")
            for name, ranking in rankings.items():
                scores[name].append(ndcg_at_10(ranking, grades[query["_id"]]))
        means = ", ".join(f"{name} {statistics.mean(values):.3f}" for name, values in scores.items())
        print(f"{folder.name} ({index.language}), nDCG@10: {means}")
        for name in RANKINGS:
            ratios[name].append(statistics.mean(scores[name]) / statistics.mean(scores["bm25s"]))
            print(f"    {name}: right, but not passed {sum(doubted[name])}/{len(doubted[name])}")
    for name, values in ratios.items():
        print(f"{name} over bm25s: mean {statistics.mean(values):.3f}, lowest {min(values):.3f}")


def median_ms(search, queries):
    search("a first query, which also has a mispelt word")
    times = []
    for query in queries:
        start = time.process_time()
        search(query)
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times)


def made_up_meaning(index):
    """Random vectors take as long to search as real ones. Queries go through the real model."""
    embedder, chance = embedder_for(index.language), np.random.default_rng(0)

    def made_up(*shape):
        return (chance.standard_normal((*shape, embedder.size), np.float32) / embedder.size**0.5).astype(np.float16)

    passages = {chunk.key: made_up(len(passages_of(chunk))) for chunk in index.chunks}
    return Meaning(embedder, Vectors(passages, {word: made_up() for word in index.common_words}), index.chunks)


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
    start = time.process_time()
    Index([Chunk("0-000", "0", "", "", "A changed document."), *index.chunks[1:]], index.language, index.arrays)
    print(f"Updated for one changed document in {time.process_time() - start:.2f} s")
    index.meaning = made_up_meaning(index)
    engines = {
        "search_docs": lambda query: search_docs(index, query, 10),
        "search_with_retry": lambda query: search_with_retry(index, query, k=10),
        "hybrid search_with_retry": lambda query: search_with_retry(index, query, k=10, tuning=RANKINGS["hybrid"]),
        "bm25s": bm25s_search(texts, "en"),
        # Its choice of the top ten is much quicker when few scores are zero.
        "bm25s, stop words kept": bm25s_search(texts, "en", keep_stop_words=True),
    }
    times = {name: median_ms(search, queries) for name, search in engines.items()}
    for name, taken in times.items():
        print(f"{name}: median {taken:.2f} ms of CPU time, {taken / times['search_docs']:.1f} times search_docs")


def main():
    parts = {part.__name__: part for part in (handbooks, judged, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.data)


if __name__ == "__main__":
    main()
