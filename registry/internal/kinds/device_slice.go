package kinds

import (
	"strings"

	"github.com/blang/semver/v4"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/util/sets"
)

func resourceSliceKind() *Kind {
	return Definition[*resourcev1.ResourceSlice]{
		Version: resourcev1.SchemeGroupVersion, Resource: "resourceslices", ClusterWide: true, ReturnDeleted: true,
		Generation: SpecChanged[*resourcev1.ResourceSlice], countsDropped: true,
		Validate: validateResourceSlice,
		ValidateUpdate: func(at place, s, old *resourcev1.ResourceSlice) {
			at.child("spec").checkChange(&s.Spec, &old.Spec)
			at.child("spec", "pool").checkChange(&s.Spec.Pool, &old.Spec.Pool)
		},
		Fields: func(s *resourcev1.ResourceSlice) fields.Set {
			return fields.Set{"spec.nodeName": shown(s.Spec.NodeName, ""), "spec.driver": s.Spec.Driver}
		},
		Columns: []string{"Name", "Node", "Driver", "Pool", "Age"},
		Cells: func(s *resourcev1.ResourceSlice) []any {
			return []any{s.Name, shown(s.Spec.NodeName, ""), s.Spec.Driver, s.Spec.Pool.Name, age(s)}
		},
	}.Kind()
}

func validateResourceSlice(at place, s *resourcev1.ResourceSlice) {
	at, spec := at.child("spec"), &s.Spec
	at.check(spec)
	at.child("driver").driverName(spec.Driver)
	at.child("pool", "name").poolName(spec.Pool.Name)
	validateSliceNodes(at, spec)
	names := sets.New[string]()
	for at, device := range each(at.child("devices"), spec.Devices) {
		unique(at.child("name"), device.Name, names)
		validateDevice(at, device)
	}
}

// validateSliceNodes checks that there is one way to tell which nodes can reach the devices.
func validateSliceNodes(at place, spec *resourcev1.ResourceSliceSpec) {
	ways := 0
	if *orEmpty(spec.NodeName) != "" {
		ways++
	}
	if selector := spec.NodeSelector; selector != nil {
		ways++
		validateNodeSelector(at.child("nodeSelector"), selector)
		if len(selector.NodeSelectorTerms) != 1 {
			at.child("nodeSelector", "nodeSelectorTerms").invalid(selector.NodeSelectorTerms, "must have exactly one term")
		}
	}
	if *orEmpty(spec.AllNodes) {
		ways++
	} else if spec.AllNodes != nil {
		at.child("allNodes").invalid(false, "must be true or left out")
	}
	at.oneWay(ways, "`nodeName`, `nodeSelector` and `allNodes`")
}

// oneWay checks how many of some alternatives are given.
func (p place) oneWay(given int, alternatives string) {
	if given == 0 {
		p.required("one of " + alternatives)
	} else if given > 1 {
		p.invalid(given, "may have only one of "+alternatives)
	}
}

func validateDevice(at place, device *resourcev1.Device) {
	if n := len(device.Attributes) + len(device.Capacity); n > resourcev1.ResourceSliceMaxAttributesAndCapacitiesPerDevice {
		at.invalidf(n, "may have at most %d attributes and capacities", resourcev1.ResourceSliceMaxAttributesAndCapacitiesPerDevice)
	}
	for name := range device.Capacity {
		at.child("capacity").key(abridged(string(name))).attributeName(string(name))
	}
	for name, attribute := range device.Attributes {
		at := at.child("attributes").key(abridged(string(name)))
		at.attributeName(string(name))
		at.check(&attribute)
		at.oneWay(len(chosen(&attribute)), "`bool`, `int`, `string` and `version`")
		at.child("version").nilOr(attribute.VersionValue, func(version string) []string {
			if _, err := semver.Parse(version); err != nil {
				return []string{"must be a semantic version, such as 1.2.3"}
			}
			return nil
		})
	}
}

// abridged keeps a name that is too long from filling the path that blames it.
func abridged(name string) string {
	const longest = resourcev1.DeviceMaxDomainLength + len("/") + resourcev1.DeviceMaxIDLength
	if len(name) <= longest {
		return name
	}
	kept := longest - len("...")
	return name[:(kept+1)/2] + "..." + name[len(name)-kept/2:]
}

// attributeName checks a name such as model or gpu.example.com/model.
func (p place) attributeName(name string) {
	parts := strings.Split(name, "/")
	if len(parts) > 2 {
		return // Kubernetes has no rule for these.
	}
	if len(parts) == 2 && parts[0] == "" {
		p.required("a domain before the slash")
	} else if len(parts) == 2 {
		p.driverName(parts[0])
	}
	id := parts[len(parts)-1]
	if p.needs(id, content.IsCIdentifier); len(id) > resourcev1.DeviceMaxIDLength {
		p.tooLong(resourcev1.DeviceMaxIDLength)
	}
}

func (p place) poolName(name string) {
	if p.needs(name); name == "" {
		return
	}
	if len(name) > resourcev1.PoolNameMaxLength {
		p.tooLong(resourcev1.PoolNameMaxLength)
	}
	for part := range strings.SplitSeq(name, "/") {
		p.is(part, dnsSubdomain)
	}
}
