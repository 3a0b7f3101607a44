resources: [bases/gadgets.yaml]
patches:
  - {path: patches/conversion.yaml, target: {kind: CustomResourceDefinition}}
