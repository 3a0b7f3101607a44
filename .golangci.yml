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
      rules:
        parts-do-not-know-each-other:
          files: ["**/registry/**", "**/reconcile/**", "**/internal/etcd/**", "**/internal/kubelet/**", "**/raftlab/**", "!$test"]
          deny:
            - {pkg: github.com/minikubeapi/minikube-api/sim, desc: sim wires the parts together}
            - {pkg: github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/host/control, desc: sim wires the parts together}
            - {pkg: github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/trace, desc: parts narrate to a slog.Logger}
        registry-stands-alone:
          files: ["**/reconcile/**", "**/internal/etcd/**", "**/internal/kubelet/**", "**/raftlab/**", "!$test"]
          deny:
            - {pkg: github.com/minikubeapi/minikube-api/registry, desc: controllers and nodes are ordinary API clients}
        reconcile-and-members-stand-alone:
          files: ["**/registry/**", "**/internal/kubelet/**", "**/raftlab/**", "!**/apitest/**", "!$test"]
          deny:
            - {pkg: github.com/minikubeapi/minikube-api/reconcile, desc: sim wires the parts together}
            - {pkg: github.com/minikubeapi/minikube-api/internal/etcd, desc: sim wires the parts together}
        only-members-embeds-etcd:
          files: ["!**/internal/etcd/**", "!$test"]
          deny:
            - {pkg: go.etcd.io/etcd/server/v3/embed, desc: only members runs etcd}
        sim-stays-light:
          files: ["**/sim/**", "**/cmd/minikube-api/internal/host/control/**", "**/cmd/minikube-api/internal/trace/**", "!$test"]
          deny:
            - {pkg: k8s.io/kubectl, desc: importing sim must not link kubectl}
            - {pkg: go.etcd.io/etcd/etcdctl, desc: importing sim must not link etcdctl}
            - {pkg: github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/lesson, desc: imports run from lesson to sim}
            - {pkg: github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/chaos, desc: imports run from chaos to sim}
            - {pkg: github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/dashboard, desc: imports run from dashboard to sim}
            - {pkg: github.com/minikubeapi/minikube-api/cmd/minikube-api/internal/envtest, desc: imports run from dropin to sim}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
