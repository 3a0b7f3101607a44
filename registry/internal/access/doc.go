// Package access asks three questions of every request, before anything reads its body.
//
//	Authenticate ─────────► Throttle ─────────► Authorize ─────────► the handler
//	who is it?   401        is there room? 429  may they?  403
//	certificate, token,     FlowSchemas and     roles and
//	impersonation           priority levels     bindings
//
// Kubernetes keeps no list of users. A user is a name and some groups that a certificate or a token
// vouches for, and both later steps match on those strings and on the verb and the URL, nothing more.
//
// Role-based access control (RBAC) only ever adds: a request is allowed if any rule of any role bound
// to the user covers it. That would be worthless if users could write roles as they liked, so
// [Guard.CheckEscalation] lets nobody grant what they do not hold.
//
// API Priority and Fairness divides the server's seats, one for each running request, among priority
// levels. A flood fills its own level and no other, and within a level the flows take turns.
//
// All of it is configured by API objects, which are read from the cache. So the three questions
// are answered without etcd, even when it has lost quorum.
//
// Its counterparts in Kubernetes are k8s.io/apiserver/pkg/authentication, endpoints/filters and
// util/flowcontrol, plugin/pkg/auth/authorizer/rbac, and pkg/serviceaccount.
//
// Left out are OIDC, authentication and authorization by webhook, the Node authorizer, and from
// Priority and Fairness the borrowing of seats, shuffle sharding and requests that take several seats.
package access
