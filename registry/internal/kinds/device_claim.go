package kinds

import (
	"encoding/json"
	"slices"
	"strings"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apiserver/pkg/cel/environment"
	devicecel "k8s.io/dynamic-resource-allocation/cel"
)

func validateDeviceClaim(at place, claim *resourcev1.DeviceClaim) {
	at.check(claim)
	names, request := sets.New[string](), requestOf(claim)
	for at, r := range each(at.child("requests"), claim.Requests) {
		unique(at.child("name"), r.Name, names)
		validateDeviceRequest(at, r)
	}
	for at, constraint := range each(at.child("constraints"), claim.Constraints) {
		at.child("requests").all(constraint.Requests, request)
		field, name := "matchAttribute", string(*orEmpty(constraint.MatchAttribute))
		if constraint.MatchAttribute == nil && constraint.DistinctAttribute != nil {
			field, name = "distinctAttribute", string(*constraint.DistinctAttribute)
		}
		if at.child(field).attributeName(name); name != "" && !strings.Contains(name, "/") {
			at.child(field).invalid(name, "must have a domain")
		}
	}
	for at, config := range each(at.child("config"), claim.Config) {
		at.child("requests").all(config.Requests, request)
		validateDeviceConfig(at, config.Opaque)
	}
}

// requestOf is the form of a reference to one of a claim's requests, or as request/alternative to a part of one.
func requestOf(claim *resourcev1.DeviceClaim) form {
	return func(reference string) []string {
		name, part, hasPart := strings.Cut(reference, "/")
		found := slices.ContainsFunc(claim.Requests, func(r resourcev1.DeviceRequest) bool {
			return r.Name == name && (!hasPart || slices.ContainsFunc(r.FirstAvailable, func(s resourcev1.DeviceSubRequest) bool { return s.Name == part }))
		})
		if !found {
			return []string{"must name a request of the claim"}
		}
		if hasPart {
			return append(dnsLabel(name), dnsLabel(part)...)
		}
		return dnsLabel(name)
	}
}

func validateDeviceRequest(at place, r *resourcev1.DeviceRequest) {
	at.oneWay(len(chosen(r))+min(len(r.FirstAvailable), 1), "`exactly` and `firstAvailable`")
	if e := r.Exactly; e != nil {
		validateDeviceChoice(at.child("exactly"), &resourcev1.DeviceSubRequest{
			Selectors: e.Selectors, AllocationMode: e.AllocationMode, Count: e.Count, Tolerations: e.Tolerations,
		})
	}
	names := sets.New[string]()
	for at, choice := range each(at.child("firstAvailable"), r.FirstAvailable) {
		unique(at.child("name"), choice.Name, names)
		validateDeviceChoice(at, choice)
	}
}

func validateDeviceChoice(at place, r *resourcev1.DeviceSubRequest) {
	validateDeviceSelectors(at.child("selectors"), r.Selectors)
	if r.AllocationMode == resourcev1.DeviceAllocationModeExactCount {
		positive(at.child("count"), &r.Count)
	} else if r.AllocationMode == resourcev1.DeviceAllocationModeAll && r.Count != 0 {
		at.child("count").invalid(r.Count, "must be left out when `allocationMode` is 'All'")
	}
	for at, toleration := range each(at.child("tolerations"), r.Tolerations) {
		if toleration.Operator == resourcev1.DeviceTolerationOpEqual {
			at.child("value").is(toleration.Value, labelValue)
		} else if toleration.Operator == resourcev1.DeviceTolerationOpExists && toleration.Value != "" {
			at.child("value").invalid(toleration.Value, "must be left out when `operator` is 'Exists'")
		}
	}
}

func validateDeviceSelectors(at place, selectors []resourcev1.DeviceSelector) {
	for at, selector := range each(at, selectors) {
		if selector.CEL == nil {
			at.child("cel").required("")
			continue
		}
		at, text := at.child("cel", "expression"), selector.CEL.Expression
		if len(text) > resourcev1.CELSelectorExpressionMaxLength {
			at.tooLong(resourcev1.CELSelectorExpressionMaxLength)
			continue
		}
		result := devicecel.GetCompiler(devicecel.Features{}).CompileCELExpression(text, devicecel.Options{EnvType: new(environment.NewExpressions)})
		if result.Error != nil {
			at.invalid(text, result.Error.Detail)
			continue
		}
		// That compiler has the functions of the library's release, and no way to ask for fewer.
		checked, _ := result.Environment.Compile(text)
		for _, call := range checked.NativeRep().ReferenceMap() {
			if slices.ContainsFunc(call.OverloadIDs, laterOverloads().Has) {
				at.invalidf(text, "compilation failed: %s is not available in this release", call.OverloadIDs[0])
				break
			}
		}
		at.forbiddenIf(result.MaxCost > resourcev1.CELSelectorExpressionMaxCost, "may cost too much to evaluate")
	}
}

func validateDeviceConfig(at place, opaque *resourcev1.OpaqueDeviceConfiguration) {
	if at = at.child("opaque"); opaque == nil {
		at.required("")
		return
	}
	at.child("driver").driverName(opaque.Driver)
	at.child("parameters").driverData(&opaque.Parameters)
}

// driverData checks for a JSON object of modest size.
func (p place) driverData(data *runtime.RawExtension) {
	switch {
	case len(data.Raw) == 0:
		p.required("")
	case len(data.Raw) > resourcev1.OpaqueParametersMaxLength:
		p.tooLong(resourcev1.OpaqueParametersMaxLength)
	case json.Unmarshal(data.Raw, &map[string]any{}) != nil:
		p.invalid("<value omitted>", "must be a JSON object")
	}
}

func deviceID(driver, pool, device string) string { return driver + "/" + pool + "/" + device }

func allocatedDevices(c *resourcev1.ResourceClaim) sets.Set[string] {
	return sets.New(mapped(orEmpty(c.Status.Allocation).Devices.Results, func(r resourcev1.DeviceRequestAllocationResult) string {
		return deviceID(r.Driver, r.Pool, r.Device)
	})...)
}

// prepareDeviceStatus forgets what drivers reported of the devices that this write gives back.
func prepareDeviceStatus(c, old *resourcev1.ResourceClaim) {
	keepMetadata(c, old)
	freed := allocatedDevices(old).Difference(allocatedDevices(c))
	c.Status.Devices = slices.DeleteFunc(c.Status.Devices, func(d resourcev1.AllocatedDeviceStatus) bool {
		return freed.Has(deviceID(d.Driver, d.Pool, d.Device))
	})
}

func validateDeviceStatus(at place, c, old *resourcev1.ResourceClaim) {
	at, status := at.child("status"), &c.Status
	at.check(status)
	if status.Allocation != nil && old.Status.Allocation != nil {
		at.child("allocation").immutable(status.Allocation, old.Status.Allocation)
	} else if status.Allocation != nil {
		validateDeviceAllocation(at.child("allocation"), status.Allocation, requestOf(&c.Spec.Devices))
	}
	consumers := sets.New[types.UID]()
	for item, consumer := range each(at.child("reservedFor"), status.ReservedFor) {
		unique(item.child("uid"), consumer.UID, consumers)
		at.child("reservedFor").forbiddenIf(c.DeletionTimestamp != nil && !slices.Contains(old.Status.ReservedFor, *consumer),
			"may not grow while the claim is being deleted")
	}
	at.child("reservedFor").forbiddenIf(len(consumers) > 0 && status.Allocation == nil, "needs an allocation")
	reported, allocated := sets.New[string](), allocatedDevices(c)
	for at, device := range each(at.child("devices"), status.Devices) {
		id := deviceID(device.Driver, device.Pool, device.Device)
		if unique(at.child("deviceID"), id, reported); !allocated.Has(id) {
			at.invalid(id, "must be a device that is allocated to the claim")
		}
		validateDeviceReport(at, device)
	}
}

func validateDeviceAllocation(at place, allocation *resourcev1.AllocationResult, request form) {
	at.child("devices").check(&allocation.Devices)
	for at, result := range each(at.child("devices", "results"), allocation.Devices.Results) {
		at.child("request").is(result.Request, request)
		at.child("driver").driverName(result.Driver)
		at.child("pool").poolName(result.Pool)
	}
	for at, config := range each(at.child("devices", "config"), allocation.Devices.Config) {
		at.child("requests").all(config.Requests, request)
		validateDeviceConfig(at, config.Opaque)
	}
	if allocation.NodeSelector != nil {
		validateNodeSelector(at.child("nodeSelector"), allocation.NodeSelector)
	}
}

func validateDeviceReport(at place, device *resourcev1.AllocatedDeviceStatus) {
	at.child("driver").driverName(device.Driver)
	at.child("pool").poolName(device.Pool)
	at.child("conditions").conditions(device.Conditions)
	if len(orEmpty(device.Data).Raw) > 0 {
		at.child("data").driverData(device.Data)
	}
	for at, address := range each(at.child("networkData", "ips"), orEmpty(device.NetworkData).IPs) {
		at.add(validation.IsValidInterfaceAddress(at.path, *address))
	}
}
