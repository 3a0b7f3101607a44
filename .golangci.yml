version: "2"
linters:
  default: standard
  enable: [bodyclose, depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, unparam, usestdlibvars]
  exclusions:
    presets: [std-error-handling]
    rules:
      - {linters: [staticcheck], text: 'SA1019: corev1\.Endpoint'} # The kind is deprecated, and still served.
      - {linters: [bodyclose], path: serving_test\.go} # It cannot see through must.
  settings:
    revive:
      rules:
        - name: context-as-argument
          arguments: [{allowTypesBefore: "*testing.T,testing.TB,*testing.B"}]
        - name: error-return
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: var-naming
    depguard:
      # Each part may import only those of our packages that it lists. The command line may import any.
      rules:
        raftlab:
          list-mode: lax
          files: ["${base-path}/raftlab/**", "!$test"]
          deny: &ours [{pkg: github.com/minikubeapi/minikube-api, desc: "this part does not list it; see docs/architecture.md"}]
        registry:
          list-mode: lax
          files: ["${base-path}/registry/**", "!**/apitest/**", "!$test"]
          deny: *ours
          allow:
            - github.com/minikubeapi/minikube-api/registry
            - github.com/minikubeapi/minikube-api/internal/audit
            - github.com/minikubeapi/minikube-api/internal/broadcast
            - github.com/minikubeapi/minikube-api/internal/clock
            - github.com/minikubeapi/minikube-api/internal/doze
            - github.com/minikubeapi/minikube-api/internal/kubeversion
            - github.com/minikubeapi/minikube-api/internal/podstate
            - github.com/minikubeapi/minikube-api/internal/quota
            - github.com/minikubeapi/minikube-api/internal/tokens
        reconcile:
          list-mode: lax
          files: ["${base-path}/reconcile/**", "!$test"]
          deny: *ours
          allow:
            - github.com/minikubeapi/minikube-api/reconcile
            - github.com/minikubeapi/minikube-api/internal/broadcast
            - github.com/minikubeapi/minikube-api/internal/clock
            - github.com/minikubeapi/minikube-api/internal/doze
            - github.com/minikubeapi/minikube-api/internal/kubeversion
            - github.com/minikubeapi/minikube-api/internal/loop
            - github.com/minikubeapi/minikube-api/internal/podstate
            - github.com/minikubeapi/minikube-api/internal/quota
            - github.com/minikubeapi/minikube-api/internal/tokens
        etcd:
          list-mode: lax
          files: ["${base-path}/internal/etcd/**", "!$test"]
          deny: *ours
          allow:
            - github.com/minikubeapi/minikube-api/internal/broadcast
            - github.com/minikubeapi/minikube-api/internal/doze
            - github.com/minikubeapi/minikube-api/internal/etcd
        kubelet:
          list-mode: lax
          files: ["${base-path}/internal/kubelet/**", "!$test"]
          deny: *ours
          allow:
            - github.com/minikubeapi/minikube-api/internal/broadcast
            - github.com/minikubeapi/minikube-api/internal/clock
            - github.com/minikubeapi/minikube-api/internal/doze
            - github.com/minikubeapi/minikube-api/internal/kubelet
            - github.com/minikubeapi/minikube-api/internal/kubeversion
            - github.com/minikubeapi/minikube-api/internal/loop
            - github.com/minikubeapi/minikube-api/internal/nodes
            - github.com/minikubeapi/minikube-api/internal/podstate
            - github.com/minikubeapi/minikube-api/internal/terminal
        shared:
          list-mode: lax
          files: ["${base-path}/internal/**", "!${base-path}/internal/{etcd,kubelet,parts,testing}/**", "!$test"]
          deny: *ours
          allow:
            - github.com/minikubeapi/minikube-api/internal/apifault
            - github.com/minikubeapi/minikube-api/internal/audit
            - github.com/minikubeapi/minikube-api/internal/broadcast
            - github.com/minikubeapi/minikube-api/internal/clock
            - github.com/minikubeapi/minikube-api/internal/doze
            - github.com/minikubeapi/minikube-api/internal/loop
            - github.com/minikubeapi/minikube-api/internal/manifest
            - github.com/minikubeapi/minikube-api/internal/parts
            - github.com/minikubeapi/minikube-api/internal/podstate
            - github.com/minikubeapi/minikube-api/internal/quiet
            - github.com/minikubeapi/minikube-api/internal/serving
            - github.com/minikubeapi/minikube-api/internal/terminal
        parts:
          list-mode: lax
          files: ["${base-path}/internal/parts/**", "!$test"]
          deny: *ours
          allow:
            - github.com/minikubeapi/minikube-api/internal/apifault
            - github.com/minikubeapi/minikube-api/internal/clock
            - github.com/minikubeapi/minikube-api/internal/etcd
            - github.com/minikubeapi/minikube-api/internal/kubelet
        sim:
          list-mode: lax
          files: ["${base-path}/sim/**", "!$test"]
          deny: *ours
          allow:
            - github.com/minikubeapi/minikube-api/sim
            - github.com/minikubeapi/minikube-api/registry
            - github.com/minikubeapi/minikube-api/reconcile
            - github.com/minikubeapi/minikube-api/internal/apifault
            - github.com/minikubeapi/minikube-api/internal/checkpoint
            - github.com/minikubeapi/minikube-api/internal/clock
            - github.com/minikubeapi/minikube-api/internal/doze
            - github.com/minikubeapi/minikube-api/internal/etcd
            - github.com/minikubeapi/minikube-api/internal/explore
            - github.com/minikubeapi/minikube-api/internal/kubelet
            - github.com/minikubeapi/minikube-api/internal/kubeversion
            - github.com/minikubeapi/minikube-api/internal/loop
            - github.com/minikubeapi/minikube-api/internal/managers
            - github.com/minikubeapi/minikube-api/internal/manifest
            - github.com/minikubeapi/minikube-api/internal/nodes
            - github.com/minikubeapi/minikube-api/internal/parts
            - github.com/minikubeapi/minikube-api/internal/project
            - github.com/minikubeapi/minikube-api/internal/quiet
            - github.com/minikubeapi/minikube-api/internal/report
            - github.com/minikubeapi/minikube-api/internal/serving
            - github.com/minikubeapi/minikube-api/internal/terminal
        only-etcd-embeds-etcd:
          files: ["!${base-path}/internal/etcd/**", "!$test"]
          deny: [{pkg: go.etcd.io/etcd/server/v3/etcdserver, desc: only internal/etcd runs etcd}]
        the-library-stays-light:
          files: ["!${base-path}/cmd/**", "!$test"]
          deny:
            - {pkg: k8s.io/kubectl, desc: importing sim must not link kubectl}
            - {pkg: go.etcd.io/etcd/etcdctl, desc: importing sim must not link etcdctl}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
