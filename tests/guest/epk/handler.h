#pragma once

/* Each gives main()'s result. The second calls copies of this program that run the first. */
int serve_from_domains(void);
int visit_servers(void);
