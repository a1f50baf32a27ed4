"""The messages of the API, generated from proto/concord/v1."""
