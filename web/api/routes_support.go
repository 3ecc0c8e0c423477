package api

import "github.com/hookledger/hookledger/internal/staff"

func supportRoutes() []Route {
	return []Route{
		get("/customers", staff.Support, (*API).findCustomers),
		get("/customers/:source/:customer", staff.Support, (*API).showCustomer),
		post("/customers/:source/:customer/notes", staff.Support, (*API).addNote),
		get("/customers/:source/:customer/evidence", staff.Support, (*API).downloadEvidence),
		get("/payments/:source/:payment", staff.Support, (*API).showCustomer),
		post("/payments/:source/:payment/notes", staff.Support, (*API).addNote),
		get("/payments/:source/:payment/evidence", staff.Support, (*API).downloadEvidence),
	}
}
