"""Opening the database and the course for as long as a command runs."""

import click

from genserver.core.settings import load_settings
from genserver.db.database import Database
from genserver.features.catalog import Catalog, course_folders, load_catalog
from genserver.ops.course import course_folder, open_upgraded


def open_database() -> Database:
    database = open_upgraded(load_settings())
    click.get_current_context().call_on_close(database.close)
    return database


def open_course() -> tuple[Database, Catalog]:
    database = open_database()
    return database, load_catalog(course_folders(course_folder(database)))
