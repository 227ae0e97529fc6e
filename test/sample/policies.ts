const DISPATCH = `---
id: POL-DISPATCH
title: Dispatching a hire
team: Hire desk
rules:
  max_dispatch_cents: 500000
---

# Dispatching a hire

The desk may send a reserved hire out on its own authority, unless one of these applies. Then put
the hire on hold with the reason, and a manager takes it from there.

| Reason         | When                                         |
| -------------- | -------------------------------------------- |
| \`CREDIT_HOLD\`  | The customer's account is on credit hold     |
| \`OVER_LIMIT\`   | The hire comes to more than NZD 5,000        |
| \`OUT_OF_STOCK\` | Any of its equipment is not in stock in full |

End with the outcome \`dispatched\`, or with \`held\` and the reason.
`;

const KEY_ACCOUNTS = `---
id: POL-KEY-ACCOUNTS
title: Key accounts
team: Sales
rules:
  max_dispatch_cents: 1200000
overrides: [POL-DISPATCH]
---

# Key accounts

For a key account, the desk may dispatch a hire of up to **NZD 12,000**. This replaces the limit in
POL-DISPATCH. A credit hold still stops it.
`;

const EXTENSIONS = `---
id: POL-EXTENSIONS
title: Extending a hire
team: Hire desk
rules:
  max_extension_days: 14
---

# Extending a hire

Equipment that is out may be kept for up to 14 more days at a time, at the hire's day rate.

Every extension raises a charge, so **never extend twice for one request**. If you cannot tell
whether a call went through, repeat it with the same key.

End with the outcome \`extended\`.
`;

export const POLICY_FILES: Record<string, string> = {
  'policies/POL-DISPATCH.md': DISPATCH,
  'policies/POL-EXTENSIONS.md': EXTENSIONS,
  'policies/POL-KEY-ACCOUNTS.md': KEY_ACCOUNTS,
};
