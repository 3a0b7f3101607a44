package kinds

import (
	"crypto/tls"
	"encoding/json"
	"reflect"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/utils/ptr"
)

func secretKind() *Kind {
	return Definition[*corev1.Secret]{
		Version: corev1.SchemeGroupVersion, Resource: "secrets",
		Default:  defaultSecret,
		Validate: validateSecret,
		ValidateUpdate: func(at place, s, old *corev1.Secret) {
			at.child("type").immutable(s.Type, old.Type)
			if ptr.Deref(old.Immutable, false) {
				at.child("immutable").sealed(s.Immutable, old.Immutable)
				at.child("data").forbiddenIf(!reflect.DeepEqual(s.Data, old.Data), whenSealed) // Even {} is a change.
			}
		},
		Fields:  func(s *corev1.Secret) fields.Set { return fields.Set{"type": string(s.Type)} },
		Columns: []string{"Name", "Type", "Data", "Age"},
		Cells:   func(s *corev1.Secret) []any { return []any{s.Name, s.Type, len(s.Data), age(s)} },
	}.Kind()
}

// defaultSecret folds stringData into data. It only spares the writer base64, and is never stored.
func defaultSecret(s *corev1.Secret) {
	fill(&s.Type, corev1.SecretTypeOpaque)
	for key, text := range s.StringData {
		if s.Data == nil {
			s.Data = map[string][]byte{}
		}
		s.Data[key] = []byte(text)
	}
	s.StringData = nil
}

func validateSecret(at place, s *corev1.Secret) {
	data := at.child("data")
	if validateData(data, s.Data) > corev1.MaxSecretSize {
		data.tooLong(corev1.MaxSecretSize)
	}
	switch s.Type {
	case corev1.SecretTypeServiceAccountToken:
		at.child("metadata", "annotations").key(corev1.ServiceAccountNameKey).needs(s.Annotations[corev1.ServiceAccountNameKey])
	case corev1.SecretTypeDockercfg:
		needsJSON(data, s, corev1.DockerConfigKey)
	case corev1.SecretTypeDockerConfigJson:
		needsJSON(data, s, corev1.DockerConfigJsonKey)
	case corev1.SecretTypeSSHAuth:
		needsSome(data.key(corev1.SSHAuthPrivateKey), s.Data[corev1.SSHAuthPrivateKey])
	case corev1.SecretTypeBasicAuth:
		_, hasUser := s.Data[corev1.BasicAuthUsernameKey]
		if _, hasPassword := s.Data[corev1.BasicAuthPasswordKey]; !hasUser && !hasPassword {
			needsKeys(data, s, corev1.BasicAuthUsernameKey, corev1.BasicAuthPasswordKey)
		}
	case corev1.SecretTypeTLS:
		needsKeys(data, s, corev1.TLSCertKey, corev1.TLSPrivateKeyKey)
		if _, err := tls.X509KeyPair(s.Data[corev1.TLSCertKey], s.Data[corev1.TLSPrivateKeyKey]); err != nil {
			at.warn("%v", err)
		}
	}
}

func needsKeys(data place, s *corev1.Secret, keys ...string) {
	for _, key := range keys {
		if _, found := s.Data[key]; !found {
			data.key(key).required("")
		}
	}
}

func needsJSON(data place, s *corev1.Secret, key string) {
	value, found := s.Data[key]
	if !found {
		data.key(key).required("")
	} else if json.Unmarshal(value, &map[string]any{}) != nil {
		// The parser's own error may quote the secret.
		data.key(key).invalid("<secret contents redacted>", "must be a JSON object")
	}
}
