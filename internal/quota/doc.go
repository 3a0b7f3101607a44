// Package quota is the arithmetic of ResourceQuotas: what one object costs, and which quotas it counts against.
//
// Two parts keep a quota's status.used, and they must agree to the last byte. Admission adds an
// object's cost as it is created. Nothing is subtracted on a delete: the quota controller notices,
// and adds up again what is left.
//
// Its counterpart in Kubernetes is pkg/quota/v1/evaluator/core.
//
// Left out are the devices of ResourceClaims.
package quota
