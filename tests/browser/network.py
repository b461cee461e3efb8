"""Latency and failures for a page's requests. Websockets are unaffected."""

_FETCH_WRAPPER_SCRIPT = """{
    const network = (window.network = { latencyMs: 0, failurePattern: null, lostResponsePattern: null });
    const sendRequest = window.fetch;
    window.fetch = async (url, options) => {
        const matches = (pattern) => pattern && new RegExp(pattern).test(url);
        if (matches(network.failurePattern)) throw new TypeError("Failed to fetch");
        const isLost = matches(network.lostResponsePattern);
        const response = await sendRequest(url, options);
        await new Promise((resolve) => setTimeout(resolve, network.latencyMs));
        if (isLost) throw new TypeError("Failed to fetch");
        return response;
    };
}"""


class Network:
    """Create it before `page` navigates. A navigation resets the conditions."""

    def __init__(self, page):
        self.page, self.posts = page, []
        page.add_init_script(_FETCH_WRAPPER_SCRIPT)
        page.on("request", lambda request: request.method == "POST" and self.posts.append(request))

    def set_conditions(self, latency_ms=0, failure_pattern=None, lost_response_pattern=None):
        self.page.evaluate(
            "conditions => Object.assign(window.network, conditions)",
            {
                "latencyMs": latency_ms,
                "failurePattern": failure_pattern,
                "lostResponsePattern": lost_response_pattern,
            },
        )

    def get_bodies(self, path_suffix):
        """Return the JSON body of each POST so far to a URL that ends with `path_suffix`."""
        return [request.post_data_json for request in self.posts if request.url.endswith(path_suffix)]
