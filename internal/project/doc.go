// Package project puts an operator's config folder into a test's cluster, as Kubebuilder laid it out.
//
//	config/crd ─────► Load ──────────► built by kustomize, and applied
//	config/webhook ─► LoadWebhooks ──► the same, with each webhook pointed at a server that the test starts
//	config/rbac ────► LoadRole ──────► only what grants rights, and the account that has them
//
// It stands apart from package manifest so that importing sim does not link kustomize.
//
// Its counterparts are kubectl apply -k, and the install options of envtest.
//
// Left out: kustomize's plugins and Helm charts, which kubectl also leaves off.
package project
