package kinds

import (
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// table is why kubectl get knows the columns of kinds that it has never heard of: the server chooses them.
func (d *Definition[T]) table(objects []Object, now time.Time) (*metav1.Table, error) {
	headings, cells := d.Columns, d.Cells
	if cells == nil {
		headings = []string{"Name", "Created At"}
		cells = func(obj T) []any { return []any{obj.GetName(), obj.GetCreationTimestamp().UTC().Format(time.RFC3339)} }
	}
	table := &metav1.Table{Rows: make([]metav1.TableRow, len(objects))}
	// The cells of an empty object show the type of each column, even when there are no rows.
	codec := d.codec()
	empty := codec.New()
	codec.Default(empty)
	for i, cell := range cells(empty.(T)) {
		column := metav1.TableColumnDefinition{Name: headings[i]}
		_, column.Type = plainCell(cell, now)
		if column.Name == "Name" {
			column.Format = "name"
		}
		if slices.Contains(d.Wide, column.Name) {
			column.Priority = 1
		}
		table.ColumnDefinitions = append(table.ColumnDefinitions, column)
	}
	for i, obj := range objects {
		row := cells(obj.(T))
		for j := range row {
			row[j], _ = plainCell(row[j], now)
		}
		table.Rows[i].Cells = row
	}
	return table, nil
}

// plainCell turns a cell of a named or narrow type into one of JSON's, and names that.
func plainCell(cell any, now time.Time) (any, string) {
	if timed, ok := cell.(timedCell); ok {
		cell = timed(now)
	}
	switch value := reflect.ValueOf(cell); {
	case value.CanInt():
		return value.Int(), "integer"
	case value.Kind() == reflect.Bool:
		return value.Bool(), "boolean"
	default:
		return value.String(), "string"
	}
}
