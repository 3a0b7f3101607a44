resources: [manifests.yaml]
patches:
  - {path: timeout_patch.yaml, target: {kind: ValidatingWebhookConfiguration}}
