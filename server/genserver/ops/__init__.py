"""Running a server: backups, health, the doctor's checks, the demo and an author's tools."""
