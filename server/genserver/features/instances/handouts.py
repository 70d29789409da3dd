"""A person's handout, with the hidden file that ties it to its assignment and instance."""

import hashlib
import json

from gengrader.core.files import MAX_OUTPUT_BYTES
from genserver.core.limits import MAX_FILES, MAX_UPLOAD_BYTES
from genserver.db.models import Instance
from genserver.features.catalog import AssignmentListing
from genserver.features.instances.instances import as_stored
from genserver.workers import jobs
from genserver.workers.pool import Pool

MANIFEST = ".gencli.json"


async def build_handout(
    pool: Pool, listing: AssignmentListing, instance: Instance, language: str
) -> dict[str, bytes]:
    files = await pool.run(jobs.HandoutJob(listing.id, as_stored(instance), language))
    manifest = {
        "assignment": listing.id,
        "instance": instance.label,
        "practice": instance.is_practice,
        "send": list(listing.deliverables.parts.values()),
        "functions": listing.functions,
        "typed": listing.deliverables.typed,
        "max_files": MAX_FILES,
        "max_bytes": MAX_UPLOAD_BYTES,
        "max_output_bytes": MAX_OUTPUT_BYTES,
        # So that the client can tell the student's work from what it was given.
        "given": {
            name: hashlib.sha256(b"".join(data.split())).hexdigest() for name, data in files.items()
        },
    }
    return files | {MANIFEST: json.dumps(manifest, indent=2).encode()}
