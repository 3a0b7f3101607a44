package access

import (
	"net/http"
	"net/url"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apiserver/pkg/authentication/serviceaccount"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/apiserver/pkg/authorization/authorizer"
)

// impersonate returns the user that the caller asks to be taken for, as kubectl --as does, or else the
// caller. The name, each group and each extra takes the permission to impersonate it.
func (g *Guard) impersonate(caller user.Info, header http.Header) (user.Info, error) {
	as := impersonated(header)
	if as.Name == "" {
		if as.UID != "" || len(as.Groups) > 0 || len(as.Extra) > 0 {
			return nil, apierrors.NewBadRequest("requested a UID, groups or extras without impersonating a user")
		}
		return caller, nil
	}
	for _, needed := range permissionsToBe(&as) {
		needed.User, needed.Verb, needed.ResourceRequest = caller, "impersonate", true
		if err := g.policy.require(&needed); err != nil {
			return nil, err
		}
	}
	if namespace, _, err := serviceaccount.SplitUsername(as.Name); err == nil && len(as.Groups) == 0 {
		as.Groups = serviceaccount.MakeGroupNames(namespace)
	}
	return authenticated(&as), nil
}

func impersonated(header http.Header) user.DefaultInfo {
	as := user.DefaultInfo{
		Name:   header.Get(authenticationv1.ImpersonateUserHeader),
		UID:    header.Get(authenticationv1.ImpersonateUIDHeader),
		Groups: header.Values(authenticationv1.ImpersonateGroupHeader),
	}
	for name, values := range header {
		key, isExtra := strings.CutPrefix(name, authenticationv1.ImpersonateUserExtraHeaderPrefix)
		if !isExtra {
			continue
		}
		key = strings.ToLower(key)
		if unescaped, err := url.PathUnescape(key); err == nil { // A header's name cannot hold a slash.
			key = unescaped
		}
		if as.Extra == nil {
			as.Extra = map[string][]string{}
		}
		as.Extra[key] = append(as.Extra[key], values...)
	}
	return as
}

func permissionsToBe(as *user.DefaultInfo) []authorizer.AttributesRecord {
	needed := []authorizer.AttributesRecord{{Resource: "users", Name: as.Name}}
	if namespace, name, err := serviceaccount.SplitUsername(as.Name); err == nil {
		needed[0] = authorizer.AttributesRecord{Resource: "serviceaccounts", Namespace: namespace, Name: name}
	}
	for _, group := range as.Groups {
		needed = append(needed, authorizer.AttributesRecord{Resource: "groups", Name: group})
	}
	for key, values := range as.Extra {
		for _, value := range values {
			needed = append(needed, authorizer.AttributesRecord{
				APIGroup: authenticationv1.GroupName, Resource: "userextras", Subresource: key, Name: value,
			})
		}
	}
	if as.UID != "" {
		needed = append(needed, authorizer.AttributesRecord{APIGroup: authenticationv1.GroupName, Resource: "uids", Name: as.UID})
	}
	return needed
}
