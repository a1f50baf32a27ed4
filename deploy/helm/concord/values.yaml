# Built from deploy/Dockerfile, and pushed to a registry of yours. It needs a tag or a digest that
# names one build, since a leader takes only workers of its own.
image: "" # REGISTRY/concord:VERSION
imagePullSecrets: []

# Where the coordinators keep data. Set one of the two.
store: "" # s3://BUCKET/PREFIX
storeClaim: "" # a ReadWriteMany PersistentVolumeClaim

coordinators:
  # 1, 3 or 5. Before lowering it, take the last ones out with `concord members remove`.
  replicas: 3
  # A Secret with the files of the directory that `concord certs` made for coordinators.
  certsSecret: concord-coordinator
  # A Secret of variables: AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION, AWS_ENDPOINT_URL, CONCORD_TOKEN.
  envSecret: ""
  # For a store that is reached through the pod's role.
  serviceAccountName: ""
  storage: 8Gi # for the raft log
  storageClassName: ""
  # The last step of a consensus runs on the leader, within its memory limit.
  resources:
    requests: { cpu: 2, memory: 8Gi }
    limits: { memory: 8Gi }

workers:
  replicas: 4
  certsSecret: concord-worker
  # A worker takes as many tasks at once as it has cores, within its memory limit.
  resources:
    limits: { cpu: 4, memory: 8Gi }
  nodeSelector: {}
  tolerations: []
  drainSeconds: 120
