apiVersion: v2
name: concord
description: Consensus clustering, with replicated coordinators and any number of workers
type: application
version: 0.1.0
