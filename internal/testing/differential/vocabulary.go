package main

import (
	"regexp"
	"strings"
)

// The values that the generator draws on. In each list the first is a valid one.

var names = split("web|other|data|a.b|example.com/name|Web_1|system:web|1st|default|system-web|kubernetes.io/name|*")

var oddStrings = split("Not Valid!|UPPER|under_score|-dash|dash-|a.b|a/b|a/b/c|.|..|../a|/|/abs|%|*| | padded |0|1|-1|é|a:b|a,b|a=b|a\nb|example.com/a|192.0.2.1")

var bounds = []int64{2, 10, 30, 100, 255, 511, 599, 1000, 1800, 3600, 10000, 29999, 32767, 65535, 86400, 100000, 1000000000, 1<<31 - 1, 1 << 32, -1<<31 - 1, 1<<63 - 2}

var anyValues = []any{object{"a": "b"}, object{}, "text", int64(1), true, []any{"a"}, object{"type": "string"}, []any{object{"type": "string"}}}

var typedValues = map[string][]any{
	"Quantity":    {"1", "0", "-1", "2", "100m", "1500m", "0.0001", "1Gi", "3Mi", "1.5Gi", "1e3", "1GB", "", "9999999Ei", int64(5)},
	"IntOrString": {int64(1), int64(0), int64(-1), int64(80), int64(65535), int64(65536), "http", "", "80", "0%", "50%", "100%", "101%", "-1%", "Not Valid!", "a-very-long-port-name"},
	"Time":        {"2020-01-01T00:00:00Z", "2021-06-01T00:00:00Z", "2020-01-01T02:00:00+02:00", "2020-01-01T00:00:00.5Z", "0001-01-01T00:00:00Z", "2020-01-01", ""},
	"MicroTime":   {"2020-01-01T00:00:00.000000Z", "2021-06-01T00:00:00.000001Z", "0001-01-01T00:00:00.000000Z", "2020-01-01T00:00:00Z", ""},
}

var resourceNames = split("cpu|memory|storage|ephemeral-storage|hugepages-2Mi|hugepages-x|pods|gpu|example.com/gpu|kubernetes.io/thing|" +
	"requests.cpu|limits.memory|requests.storage|requests.example.com/gpu|requests.hugepages-2Mi|services|services.nodeports|count/pods|attachable-volumes-x")

// libraryCalls are expressions that some releases accept and others do not.
const libraryCalls = "[1].sort() == [1]|[1].distinct() == [1]|[[1]].flatten() == [1]|[1].includes(1)|[1].first().hasValue()|lists.range(1) == [0]|" +
	"[optional.of(1)].unwrapOpt() == [1]|{'a': 1}.all(k, v, v > 0)|[1].transformList(i, v, v) == [1]|sets.contains([1], [1])|math.abs(1) == 1|" +
	"cel.bind(a, true, a)|'a'.reverse() == 'a'|'%d'.format([1]) == '1'|isSemver('1.0.0')|isSemver('v1', true)|quantity('1').sign() == 1|" +
	"sign(quantity('1')) == 1|ip('192.0.2.1').family() == 4|format.uuid().validate('a').hasValue()|jsonpatch.escapeKey('a') == 'a'|'a'.matches('(')"

// vocabulary holds strings by the name of the field that they suit. The first entry that matches counts.
var vocabulary = []struct {
	fields *regexp.Regexp
	values []string
}{
	{regexp.MustCompile(`(?i)cidrs?$|^except|Ranges$`), split("192.0.2.0/24|10.1.0.0/16|10.1.0.5/16|010.1.0.0/16|0.0.0.0/0|10.1.0.0/33|2001:db8::/64|2001:DB8:0::/64|::ffff:10.1.0.0/112| 10.1.0.0/16|10.1.0.1")},
	{regexp.MustCompile(`IPs?$|^ips?$|^address(es)?$|^nameservers`), split("10.1.0.1|192.0.2.8|10.0.0.99|010.1.0.1|0.0.0.0|127.0.0.1|169.254.0.7|224.0.0.7|2001:db8::1|2001:DB8:0::1|::ffff:10.1.0.1|::1|fe80::1|None|10.1.0.1/24|10.1.0.256|db.example.com")},
	{regexp.MustCompile(`(?i)^url$`), split("https://127.0.0.1:9443/a|http://127.0.0.1|https://|https://u:p@127.0.0.1|https://127.0.0.1?a=b|https://127.0.0.1#a|127.0.0.1|://")},
	{regexp.MustCompile(`^fieldPath`), split("metadata.name|metadata.uid|metadata.labels|metadata.labels['app']|metadata.annotations['A/b']|metadata.labels['a b']|spec.nodeName|spec.host|status.podIPs|status.phase|spec['a']")},
	{regexp.MustCompile(`(?i)path|URLs$|Dir|directory`), split("/data|data|/|/a/../b|/a/..|a/./b|..a|/a//b|/a/|/a/*|/a*|/a%2fb|/a b|c:\\a|/Upper_1|*|.spec.size|.status.size|spec.size")},
	{regexp.MustCompile(`(?i)host(name)?s?$|externalName|searches`), split("db|db.example.com|*.example.com|a.*.com|*|example.com.|.|192.0.2.1|example.com:80|_srv.example.com|Example.com")},
	{regexp.MustCompile(`(?i)expression$|^rule$`), split("true|false|1|'text'|null|1 +|unknown.name|object.metadata.name == 'a'|object.metadata.name|params.a == 1|has(self.a)|self == oldSelf|variables.size > 1|authorizer.path('/').check('get').allowed()|device.driver == 'a'| |" + libraryCalls)},
	{regexp.MustCompile(`(?i)apiVersion`), split("v1|apps/v1|example.com/v1|a/b/c|/|apps/|*|V1")},
	{regexp.MustCompile(`(?i)groups?$`), split("example.com||apps|rbac.authorization.k8s.io|snapshot.storage.k8s.io|x.k8s.io|*|Example")},
	{regexp.MustCompile(`^format$`), split("date|int32|int64|float|byte|password|duration|email|uuid4|k8s-short-name|k8s-long-name|unknown")},
	{regexp.MustCompile(`^kind`), split("Widget|Pod|Node|User|Group|ServiceAccount|Role|ClusterRole|PersistentVolumeClaim|Secret|Deployment|Event|a/b")},
	{regexp.MustCompile(`^resources?$|^resourceName$`), split("pods|*|*/*|pods/*|*/status|pods/status|cpu|memory|limits.cpu|requests.memory|limits.hugepages-2Mi|requests.ephemeral-storage")},
	{regexp.MustCompile(`^verbs?$`), split("get|*|list|proxy|GET|apply")},
	{regexp.MustCompile(`^operator`), split("In|NotIn|Exists|DoesNotExist|Gt|Lt|Equal")},
	{regexp.MustCompile(`^status$`), split("True|False|Unknown|true")},
	{regexp.MustCompile(`(?i)keys?$|^finalizers`), split("example.com/key|app|zone|kubernetes|orphan|foregroundDeletion|metadata.name|kubernetes.io/hostname|beta.kubernetes.io/arch|failure-domain.beta.kubernetes.io/zone|a/b/c")},
	{regexp.MustCompile(`^signerName|^controller$|^managedBy|^provisioner`), split("example.com/name|kubernetes.io/kube-apiserver-client|kubernetes.io/kubelet-serving|kubernetes.io/legacy-unknown|example/name|example.com/a.b|example.com/A|example.com/a/b|example.com/|example.com")},
	{regexp.MustCompile(`^image$|^reference`), split("nginx:1.27|nginx|nginx:latest|localhost:5000/nginx|nginx@sha256:" + strings.Repeat("0", 64) + "|NGINX| nginx")},
	{regexp.MustCompile(`^schedule`), split("0 3 * * *|@daily|@every 1h|*/0 * * * *|60 * * * *|CRON_TZ=UTC 0 3 * * *|* * * *")},
	{regexp.MustCompile(`^timeZone`), split("Etc/UTC|Europe/Paris|Local|Mars/Olympus|../UTC")},
	{regexp.MustCompile(`Indexes$`), split("0|0-1|1,3|3,1|2-1|0-99|1-2-3")},
	{regexp.MustCompile(`^iqn|^initiatorName`), split("iqn.2001-04.com.example:disk|iqn.bad|eui.0123456789ABCDEF|eui.1|naa.0123456789ABCDEF0123456789ABCDEF|naa.1")},
	{regexp.MustCompile(`(?i)uid$|^shareID`), split("a1|11111111-2222-3333-4444-555555555555|11111111-2222-3333-4444-55555555555A")},
	{regexp.MustCompile(`^as[A-Z]`), split("a|2020-01-01|2020-02-30|2020-01-01T00:00:00Z|2020-01-01t00:00:00z|1h|3 days|1w|a@example.com|A <a@example.com>|01:23:45:67:89:ab|" +
		"192.0.2.1|010.1.0.1|2001:db8::1|::ffff:10.1.0.1|10.1.0.5/16|010.1.0.0/16|a.example.com|a_b|1.a|https://127.0.0.1|/a|AAAA|AAA|#fff|" +
		"11111111-2222-4333-8444-555555555555|11111111222233334444555555555555|0321751043|1Gi|1.2.3")},
	{regexp.MustCompile(`^(value|values|version)$`), split("yes|1|1.2.3|v1|-5|1.5|a b")},
}

// wellKnown holds the labels and annotations that mean something to the API server.
var wellKnown = map[string]map[string][]string{
	"labels": {
		"kubernetes.io/metadata.name":                  {"other"},
		"kubernetes.io/service-name":                   {"web"},
		"beta.kubernetes.io/os":                        {"linux"},
		"pod-security.kubernetes.io/enforce":           {"baseline", "strict"},
		"pod-security.kubernetes.io/warn-version":      {"v1.30", "latest", "1.30"},
		"pod-security.kubernetes.io/other":             {"baseline"},
		"resource.kubernetes.io/admin-access":          {"true"},
		"batch.kubernetes.io/job-name":                 {"other"},
		"apiserver.kubernetes.io/identity":             {"other"},
		"endpointslice.kubernetes.io/managed-by":       {"other"},
		"rbac.authorization.k8s.io/aggregate-to-admin": {"true"},
	},
	"annotations": {
		"kubernetes.io/config.mirror":                            {"a"},
		"kubernetes.io/service-account.name":                     {"robot", ""},
		"kubernetes.io/enforce-mountable-secrets":                {"true"},
		"kubernetes.io/ingress.class":                            {"nginx", "other"},
		"controller.kubernetes.io/pod-deletion-cost":             {"5", "-5", "+5", "05", "x", "2147483648"},
		"scheduler.alpha.kubernetes.io/tolerations":              {`[{"key":"a","operator":"Exists"}]`, `[{"operator":"No"}]`, "x"},
		"scheduler.alpha.kubernetes.io/taints":                   {`[{"key":"a","effect":"NoSchedule"}]`, `[{"key":"a"}]`, "x"},
		"scheduler.alpha.kubernetes.io/preferAvoidPods":          {`{"preferAvoidPods":[{"podSignature":{}}]}`, "{}", "x"},
		"scheduler.alpha.kubernetes.io/critical-pod":             {""},
		"seccomp.security.alpha.kubernetes.io/pod":               {"runtime/default", "unconfined", "localhost/a", "localhost/../a", "x"},
		"container.seccomp.security.alpha.kubernetes.io/web":     {"runtime/default", "x"},
		"container.apparmor.security.beta.kubernetes.io/web":     {"runtime/default", "unconfined", "localhost/a", "x"},
		"container.apparmor.security.beta.kubernetes.io/missing": {"runtime/default"},
		"service.beta.kubernetes.io/load-balancer-source-ranges": {"192.0.2.0/24", "192.0.2.0/24, 10.1.0.0/16", "x", ""},
		"service.kubernetes.io/topology-mode":                    {"Auto", "Disabled"},
		"service.kubernetes.io/topology-aware-hints":             {"Auto", "Disabled"},
		"volume.beta.kubernetes.io/storage-class":                {"fast", "Not Valid!"},
		"volume.beta.kubernetes.io/mount-options":                {"ro"},
		"storageclass.kubernetes.io/is-default-class":            {"true"},
		"ingressclass.kubernetes.io/is-default-class":            {"true"},
		"apf.kubernetes.io/autoupdate-spec":                      {"true", "x"},
		"api-approved.kubernetes.io":                             {"unapproved", "https://example.com/1", "x"},
		"deprecated.daemonset.template.generation":               {"5", "-1", "x"},
		"autoscaling.alpha.kubernetes.io/metrics":                {"[]", "x"},
	},
}

func split(values string) []string { return strings.Split(values, "|") }
