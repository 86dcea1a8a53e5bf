package matchers

import "fmt"

// In a test this is Expect(report).To(BeClosedReport()).
func Example() {
	report := `{"ok": false, "outcome": "mismatch", "checks": {"tree": {"ok": true}, "reward": {"ok": false, "detail": "1.0 is not 0.5"}}}`

	fmt.Println(HaveFailedCheck("reward", "receipt").Match(report))
	fmt.Println(BeClosedReport().FailureMessage(report))
	// Output:
	// true <nil>
	// expected: closed
	// observed: mismatch
	//   reward failed: 1.0 is not 0.5
}
