package podconfig

import (
	"errors"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// maxBytes is how much Linux lets a new process be given. Variables that repeat each other could fill any memory.
const maxBytes = 2 << 20

var errTooLong = errors.New("the environment or the command is longer than 2 MiB")

// Env is a container's environment variables.
type Env map[string]string

// Env returns a container's variables. Those for the Services give way to envFrom, and that to env.
func (in *Inputs) Env(c *corev1.Container, services []*corev1.Service) (Env, error) {
	env := Env{}
	for _, service := range services {
		env.addService(service)
	}
	size := 0
	for _, from := range c.EnvFrom {
		data, err := in.envFrom(from)
		if err != nil {
			return nil, err
		}
		for key, value := range data {
			env[from.Prefix+key] = value
			size += len(from.Prefix) + len(key) + len(value)
		}
		if size > maxBytes {
			return nil, errTooLong
		}
	}
	for _, variable := range c.Env {
		value, set := env.Expand(variable.Value), true
		if variable.ValueFrom != nil {
			var err error
			if value, set, err = in.valueFrom(c, variable.ValueFrom); err != nil {
				return nil, err
			}
		}
		if size += len(value); size > maxBytes {
			return nil, errTooLong
		}
		if set {
			env[variable.Name] = value
		}
	}
	return env, nil
}

func (in *Inputs) envFrom(from corev1.EnvFromSource) (map[string]string, error) {
	if ref := from.ConfigMapRef; ref != nil {
		return in.configMapText(ref.Name, ref.Optional)
	}
	if ref := from.SecretRef; ref != nil {
		return in.secretText(ref.Name, ref.Optional)
	}
	return nil, nil
}

func (in *Inputs) valueFrom(c *corev1.Container, from *corev1.EnvVarSource) (value string, set bool, err error) {
	pick := func(data map[string]string, kind, name, key string, optional *bool) (string, bool, error) {
		value, set := data[key]
		if err == nil && !set && !in.optional(optional) {
			err = fmt.Errorf("couldn't find key %s in %s %s/%s", key, kind, in.Pod.Namespace, name)
		}
		return value, set, err
	}
	var data map[string]string
	switch {
	case from.FieldRef != nil:
		return in.field(from.FieldRef.FieldPath), true, nil
	case from.ResourceFieldRef != nil:
		value, err = in.resource(c, from.ResourceFieldRef)
		return value, true, err
	case from.ConfigMapKeyRef != nil:
		ref := from.ConfigMapKeyRef
		data, err = in.configMapText(ref.Name, ref.Optional)
		return pick(data, "ConfigMap", ref.Name, ref.Key, ref.Optional)
	case from.SecretKeyRef != nil:
		ref := from.SecretKeyRef
		data, err = in.secretText(ref.Name, ref.Optional)
		return pick(data, "Secret", ref.Name, ref.Key, ref.Optional)
	}
	return "", false, nil
}

func (in *Inputs) configMapText(name string, optional *bool) (map[string]string, error) {
	if configMap := in.ConfigMaps[name]; configMap != nil {
		return configMap.Data, nil
	}
	return nil, in.missing("configmap", name, optional)
}

func (in *Inputs) secretText(name string, optional *bool) (map[string]string, error) {
	secret := in.Secrets[name]
	if secret == nil {
		return nil, in.missing("secret", name, optional)
	}
	text := map[string]string{}
	for key, value := range secret.Data {
		text[key] = string(value)
	}
	return text, nil
}

func (in *Inputs) missing(kind, name string, optional *bool) error {
	if in.optional(optional) {
		return nil
	}
	return fmt.Errorf("%s %q not found", kind, name)
}

// addService sets the variables by which programs found a Service before there was DNS.
func (e Env) addService(service *corev1.Service) {
	address := service.Spec.ClusterIP
	if address == "" || address == corev1.ClusterIPNone {
		return
	}
	shout := func(name string) string { return strings.ToUpper(strings.ReplaceAll(name, "-", "_")) }
	prefix := shout(service.Name)
	e[prefix+"_SERVICE_HOST"] = address
	for i, port := range service.Spec.Ports {
		number, protocol := strconv.Itoa(int(port.Port)), strings.ToLower(string(port.Protocol))
		location := protocol + "://" + net.JoinHostPort(address, number)
		if i == 0 {
			e[prefix+"_SERVICE_PORT"], e[prefix+"_PORT"] = number, location
		}
		if port.Name != "" {
			e[prefix+"_SERVICE_PORT_"+shout(port.Name)] = number
		}
		link := prefix + "_PORT_" + number + "_" + shout(protocol)
		e[link], e[link+"_PROTO"], e[link+"_PORT"], e[link+"_ADDR"] = location, protocol, number, address
	}
}

// Expand replaces each $(NAME) that is set, and each $$ by $. All else is left for a shell to read.
// It gives up on a text that has grown past what a process can be given.
func (e Env) Expand(text string) string {
	var out strings.Builder
	for out.Len() <= maxBytes {
		before, rest, found := strings.Cut(text, "$")
		if out.WriteString(before); !found {
			break
		}
		name, after, closed := "", "", false
		if strings.HasPrefix(rest, "(") {
			name, after, closed = strings.Cut(rest[1:], ")")
		}
		switch value, set := e[name]; {
		case closed && set:
			out.WriteString(value)
			text = after
		case closed:
			out.WriteString("$(" + name + ")")
			text = after
		default:
			out.WriteByte('$')
			text = strings.TrimPrefix(rest, "$")
		}
	}
	return out.String()
}

// ExpandAll expands each word of a command.
func (e Env) ExpandAll(words []string) (expanded []string, err error) {
	size := 0
	for _, word := range words {
		word = e.Expand(word)
		if size += len(word); size > maxBytes {
			return nil, errTooLong
		}
		expanded = append(expanded, word)
	}
	return expanded, nil
}

// List returns the variables as NAME=value, in order.
func (e Env) List() (list []string) {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		list = append(list, name+"="+e[name])
	}
	return list
}
