"""Coverage-guided fuzzing: `python tests/robustness/fuzz.py READER FOLDER [CPU_SECONDS]`.

It needs `pip install atheris`. FOLDER/corpus keeps the inputs, and may be given small ones to start
from. Each kind of finding leaves one input and its traceback in FOLDER, and the run goes on.
"""

import os
import random
import resource
import signal
import sys
import time
import traceback
from pathlib import Path

import atheris

sys.path.insert(0, str(Path(__file__).parents[1]))
with atheris.instrument_imports(include=["chipstar"]):
    import readers

MAX_CPU_SECONDS_EACH = 5
MAX_MEMORY_BYTES = 2 << 30


def _too_slow(*_):
    raise TimeoutError(f"more than {MAX_CPU_SECONDS_EACH} seconds")


def main(name, folder, seconds="600"):
    reader, corpus = readers.READERS[name], Path(folder, "corpus")
    corpus.mkdir(parents=True, exist_ok=True)
    if not any(corpus.iterdir()):
        (corpus / "sample").write_bytes(readers.sample(name))
    counts, findings = {"inputs": 0, "accepted": 0}, set()

    def try_input(data):
        counts["inputs"] += 1
        signal.setitimer(signal.ITIMER_PROF, MAX_CPU_SECONDS_EACH)
        try:
            counts["accepted"] += reader.read(data)
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            kind = f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
            if kind not in findings:
                findings.add(kind)
                Path(folder, f"{kind}.input").write_bytes(data)
                Path(folder, f"{kind}.txt").write_text(traceback.format_exc())
        signal.setitimer(signal.ITIMER_PROF, 0)
        if time.process_time() > float(seconds):
            print(f"{name}: {counts}, findings: {sorted(findings)}", flush=True)
            os._exit(bool(findings))

    def mutate(data, max_size, seed):
        generator = random.Random(seed)
        if generator.randrange(2 if name != "spirv" else 16):
            return reader.damage(data, generator)[:max_size]
        return atheris.Mutate(data, max_size)

    signal.signal(signal.SIGPROF, _too_slow)
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    options = [f"-artifact_prefix={folder}/", "-max_len=65536", "-len_control=0", str(corpus)]
    atheris.Setup([sys.argv[0], *options], try_input, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
