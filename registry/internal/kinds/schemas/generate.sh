#!/bin/sh
# Writes zz_generated.openapi.go. A package that is missing here fails TestEveryKindHasASchema.
set -eu
packages=
for p in admissionregistration/v1 apps/v1 authentication/v1 authorization/v1 autoscaling/v1 autoscaling/v2 \
  batch/v1 certificates/v1 coordination/v1 core/v1 discovery/v1 events/v1 flowcontrol/v1 networking/v1 node/v1 \
  policy/v1 rbac/v1 resource/v1 scheduling/v1 scheduling/v1alpha3 storage/v1; do
  packages="$packages k8s.io/api/$p"
done
for p in api/resource apis/meta/v1 runtime util/intstr; do
  packages="$packages k8s.io/apimachinery/pkg/$p"
done
# shellcheck disable=SC2086 # Each package is an argument.
go tool openapi-gen --output-dir . --output-file zz_generated.openapi.go --report-filename /dev/null \
  --output-pkg "$(go list .)" $packages
