"""Backups that any supported database can take in.

A backup is a ZIP: `manifest.json`, a JSON Lines file for each table under `tables/`, and the originals under `files/`.
Originals that no longer match their hash are under `damaged/`, and are not restored.
The manifest names the migrations that the tables fit, so a later release loads them as they were and then migrates.
"""
