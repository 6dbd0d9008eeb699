// These headers isolate the page, which lets the CPU device use threads. voxkiln needs no other setting.
const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

export default { server: { headers }, preview: { headers } };
