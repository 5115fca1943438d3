//! The proxy that the environment names for an address.
//!
//! ureq's own choice takes any variable for any scheme, and goes direct when it cannot read one.

use std::net::IpAddr;

use ipnet::IpNet;
use ureq::Proxy;
use ureq::http::Uri;

use crate::base::problem::Problem;

/// The variable that applies to `url`, and its proxy.
pub fn for_url(url: &Uri, environment: impl Fn(&str) -> Option<String>) -> Result<Option<(String, Proxy)>, Problem> {
    let setting = |prefix: &str| {
        let name = format!("{prefix}_proxy");
        [name.clone(), name.to_uppercase()].into_iter().find_map(|name| {
            let value = environment(&name)?.trim().to_string();
            (!value.is_empty()).then_some((name, value))
        })
    };
    let scheme = url.scheme_str().unwrap_or_default();
    let host = bare(url.host().unwrap_or_default()).to_lowercase();
    let port = url.port_u16().unwrap_or(if scheme == "https" { 443 } else { 80 });
    // Servers such as vLLM print their own address as 0.0.0.0.
    let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback() || ip.is_unspecified());
    let exempt = setting("no").map(|(_, list)| list.to_lowercase()).unwrap_or_default();
    if is_local || exempt.split([',', ' ']).any(|entry| covers(entry, &host, port)) {
        return Ok(None);
    }
    let Some((variable, address)) = setting(scheme).or_else(|| setting("all")) else { return Ok(None) };
    // The proxy looks the host up, since the network behind it may be the only one that knows the name.
    let address = match address.split_once("://") {
        Some(("socks" | "socks5", rest)) => format!("socks5h://{rest}"),
        _ => address,
    };
    // It may hold a password, so it is not quoted.
    let unusable = |_| {
        let mend = "write one such as http://HOST:PORT or socks5://HOST:PORT, or list the judge's host in NO_PROXY";
        Problem::new(format!("the environment variable {variable} is not a proxy's address"), mend)
    };
    let proxy = Proxy::new(&address).map_err(unusable)?;
    Ok(Some((variable, proxy)))
}

fn bare(host: &str) -> &str {
    host.trim_matches(['[', ']', '.'])
}

/// Whether an entry of `NO_PROXY` takes in this host.
fn covers(entry: &str, host: &str, port: u16) -> bool {
    let entry = bare(entry.strip_suffix(&format!(":{port}")).unwrap_or(entry));
    if let Some(start) = entry.strip_suffix('*') {
        return host.starts_with(start);
    }
    match host.parse::<IpAddr>() {
        Ok(address) => entry.parse() == Ok(address) || entry.parse().is_ok_and(|range: IpNet| range.contains(&address)),
        Err(_) => {
            let domain = entry.trim_start_matches(['*', '.']);
            host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn variable_for(url: &str, settings: &[(&str, &str)]) -> Option<String> {
        let environment = |name: &str| settings.iter().find(|(set, _)| *set == name).map(|(_, value)| (*value).into());
        for_url(&url.parse().unwrap(), environment).unwrap().map(|(variable, _)| variable)
    }

    #[test]
    fn the_schemes_own_variable_comes_first_and_an_empty_one_is_unset() {
        let settings = [
            ("ALL_PROXY", "a:1"),
            ("HTTPS_PROXY", "b:1"),
            ("https_proxy", "c:1"),
            ("HTTP_PROXY", " "),
            ("no_proxy", ""),
        ];
        assert_eq!(variable_for("https://judge.test", &settings).unwrap(), "https_proxy");
        assert_eq!(variable_for("http://judge.test", &settings).unwrap(), "ALL_PROXY");
        assert_eq!(variable_for("https://judge.test", &[("HTTP_PROXY", "a:1")]), None);
    }

    #[test]
    fn no_proxy_takes_domains_ports_addresses_and_ranges() {
        for (url, list, is_direct) in [
            ("https://judge.corp.test", "other.test, Corp.test", true),
            ("https://corp.test", ".corp.test", true),
            ("https://judge.corp.test", "*.corp.test", true),
            ("https://judge.corp.test", "*", true),
            ("https://judge.corp.test", "corp.test:443", true),
            ("https://judge.corp.test", "corp.test:8443", false),
            ("https://notcorp.test", "corp.test,,.", false),
            ("http://192.0.2.7:8000", "192.0.2.0/24", true),
            ("http://192.0.2.7:8000", "192.0.2.*", true),
            ("http://192.0.2.7:8000", "192.0.2.128/25,2.7", false),
            ("http://[2001:db8::7]:8000", "2001:db8::7", true),
            ("http://[2001:db8::7]:8000", "[2001:db8::7]:8000", true),
            ("http://LOCALHOST:8000", "", true),
            ("http://0.0.0.0:8000", "", true),
            ("http://[::1]:8000", "", true),
        ] {
            let variable = variable_for(url, &[("ALL_PROXY", "proxy.test:1"), ("NO_PROXY", list)]);
            assert_eq!(variable.is_none(), is_direct, "{url} with {list}");
        }
    }
}
