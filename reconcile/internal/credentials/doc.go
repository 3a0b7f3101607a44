// Package credentials hands out what users and service accounts log in with.
//
// Both controllers hold a key that the API server trusts, and act on an ordinary object. So whoever may write that
// object can get a credential, and RBAC decides who that is.
//
//	a Secret that names an account ──────────────────────► Tokens ─► the token, in the Secret
//	a CertificateSigningRequest ─► somebody approves it ─► Signer ─► the certificate, in its status
//
// The counterparts in Kubernetes are pkg/controller/serviceaccount and pkg/controller/certificates.
//
// Left out: approving the requests of nodes by itself, bootstrap tokens, and removing tokens that go unused.
package credentials
