"""Coverage-guided fuzzing: `python -m fuzzing.search SECONDS [READER...]`.

What it learns, and any input that fails, is kept in `.fuzz/`.
"""

import os
import subprocess
import sys
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import atheris

with atheris.instrument_imports(include=["gengrader", "genserver"]):
    from fuzzing.readers import READERS


def search(name, seconds):
    """Ends the process."""
    reader, corpus = READERS[name], Path(".fuzz", name)
    corpus.mkdir(parents=True, exist_ok=True)
    for number, sample in enumerate(reader.samples()):
        (corpus / f"sample-{number}").write_bytes(sample)
        reader.read(sample)  # Fills the caches, so that no input is blamed for that time.
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in reader.words)
    words = corpus.with_suffix(".dict")
    words.write_text("".join(f'"{word}"\n' for word in escaped))
    options = {"max_total_time": seconds, "timeout": 30, "rss_limit_mb": 1000, "max_len": 4000}
    options |= {"dict": words, "artifact_prefix": f"{corpus}-", "verbosity": 0}
    options |= {"print_final_stats": 1}
    flags = [f"-{option}={value}" for option, value in options.items()]
    atheris.Setup([sys.argv[0], str(corpus), *flags], reader.read)
    atheris.Fuzz()


def main(seconds, *names):
    if len(names) == 1:
        search(names[0], seconds)
    failed = []
    for name in names or READERS:
        print(f"== {name}", flush=True)
        if subprocess.call([sys.executable, "-m", "fuzzing.search", seconds, name]):
            failed.append(name)
    sys.exit(f"Faults in: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
