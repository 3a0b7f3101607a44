// Package widgets is the conversion webhook of the lessons on CRD versions, and about the least that
// such a webhook can be. A Widget's spec.size in v1 is its spec.count in v2.
//
//	API server ── ConversionReview{desiredAPIVersion, objects} ──► webhook
//	           ◄─ ConversionReview{convertedObjects} ─────────────
//
// Its counterpart in an operator is controller-runtime's pkg/webhook/conversion, with cert-manager to
// put the certificate in the CRD. Left out is what makes real ones hard: a field that only one version
// has, which must be carried in an annotation so that a round trip loses nothing.
package widgets
