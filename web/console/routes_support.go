package console

import "github.com/hookledger/hookledger/internal/staff"

func supportRoutes() []Route {
	return []Route{
		get("/search", staff.Support, (*Console).search),
		get("/disputes", staff.Support, (*Console).listDisputes),
		get("/customers/:source/:customer", staff.Support, (*Console).showCustomer),
		post("/customers/:source/:customer/notes", staff.Support, (*Console).addNote),
		get("/customers/:source/:customer/evidence", staff.Support, (*Console).showEvidence),
		get("/customers/:source/:customer/evidence.zip", staff.Support, (*Console).downloadEvidence),
		get("/payments/:source/:payment", staff.Support, (*Console).showCustomer),
		post("/payments/:source/:payment/notes", staff.Support, (*Console).addNote),
		get("/payments/:source/:payment/evidence", staff.Support, (*Console).showEvidence),
		get("/payments/:source/:payment/evidence.zip", staff.Support, (*Console).downloadEvidence),
	}
}
