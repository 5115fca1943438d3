//! Certificates and proxies. Every server here is on loopback, and a mock proxy answers for the judge itself.

use std::io::{BufReader, Read, Write};
use std::net::TcpStream;
use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::mock::{Server, head_of, verdict};
use crate::runs::{RULE, passing};
use crate::server::{KEY, finished, with_key};
use crate::support::{Folder, Output};

/// 127.0.0.1, spelled so that the client takes it for another machine. No name server is asked about it, so nothing
/// leaves this machine even when a test fails.
const REMOTE: &str = "0x7f000001";
/// The same, in a spelling that a certificate can hold.
const REMOTE_FOR_TLS: &str = "::ffff:127.0.0.1";
const GRADED: &str = "2 scores graded · 0 missing";

/// A new authority, and a server's certificate that it signed.
#[derive(Clone)]
struct Tls {
    authority_pem: String,
    config: Arc<ServerConfig>,
}

impl Tls {
    fn for_host(host: &str) -> Self {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.distinguished_name.push(DnType::CommonName, format!("Synthetic authority for {host}"));
        let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let certificate = CertificateParams::new([host.into()]).unwrap().signed_by(&key, &authority).unwrap();
        let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
        let config = ServerConfig::builder_with_provider(rustls::crypto::aws_lc_rs::default_provider().into());
        let config = config
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![certificate.into()], key);
        Self { authority_pem: authority.pem(), config: config.unwrap().into() }
    }

    fn server(&self, greet: fn(TcpStream) -> Option<TcpStream>) -> Server {
        let config = self.config.clone();
        let greet = move |stream| Some(StreamOwned::new(ServerConnection::new(config.clone()).ok()?, greet(stream)?));
        Server::behind(greet, |_| verdict(true))
    }
}

fn http_tunnel(mut stream: TcpStream) -> Option<TcpStream> {
    let head = head_of(&mut BufReader::new(&stream))?;
    assert!(head.starts_with(&format!("CONNECT [{REMOTE_FOR_TLS}]:")) && !head.contains(KEY), "{head}");
    stream.write_all(b"HTTP/1.1 200 Connected\r\n\r\n").ok().map(|()| stream)
}

fn socks_tunnel(mut stream: TcpStream) -> Option<TcpStream> {
    stream.read_exact(&mut [0; 3]).and_then(|()| stream.write_all(&[5, 0])).ok()?;
    let mut start = [0; 5];
    stream.read_exact(&mut start).ok()?;
    let rest_of_host = match start {
        [5, 1, 0, 3, name_length] => name_length.into(),
        [5, 1, 0, 4, _] => 15,
        _ => panic!("the client looked the name up itself: {start:?}"),
    };
    stream.read_exact(&mut vec![0; rest_of_host + 2]).ok()?;
    stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0]).ok().map(|()| stream)
}

/// Rescores with `judge` at `origin`, and with no variable but those given. `trusted/ca.pem` holds `authority_pem`.
fn rescore(judge: &Server, origin: &str, authority_pem: &str, variables: &[(&str, &str)]) -> Output {
    let folder = Folder::with(&[], &passing(2, "old", "big"), RULE);
    judge.judge_file(&folder, "j", "max_retries: 0\napi_key_env: SYNTHETIC_JUDGE_KEY");
    folder.replace_in("j.yaml", "http://127.0.0.1", origin);
    std::fs::create_dir(folder.path("trusted")).unwrap();
    folder.write("trusted/ca.pem", authority_pem);
    finished(with_key(&folder).env_clear().env("SYNTHETIC_JUDGE_KEY", KEY).envs(variables.iter().copied()))
}

const TRUSTED: (&str, &str) = ("SSL_CERT_FILE", "trusted/ca.pem");

fn address(scheme: &str, proxy: &Server) -> String {
    format!("{scheme}://127.0.0.1:{}", proxy.port)
}

#[test]
fn an_authority_is_trusted_from_a_file_or_a_folder() {
    let tls = Tls::for_host("127.0.0.1");
    for variable in [TRUSTED, ("SSL_CERT_DIR", "trusted")] {
        rescore(&tls.server(Some), "https://127.0.0.1", &tls.authority_pem, &[variable]).says(GRADED).exits(0);
    }
}

#[test]
fn a_server_that_cannot_be_trusted_is_sent_nothing() {
    let (ours, theirs) = (Tls::for_host("127.0.0.1"), Tls::for_host("other.test"));
    for (shown, trusted, variables, mend) in [
        (&ours, &ours, &[][..], "SSL_CERT_FILE"),
        (&ours, &theirs, &[TRUSTED], "add its authority"),
        (&ours, &ours, &[("SSL_CERT_FILE", "absent.pem")], "absent.pem"),
        (&theirs, &theirs, &[TRUSTED], "lists its host"),
    ] {
        let judge = shown.server(Some);
        rescore(&judge, "https://127.0.0.1", &trusted.authority_pem, variables).is_refused(&["cannot trust", mend]);
        assert!(judge.take().is_empty());
    }
}

#[test]
fn https_goes_through_its_own_proxy_or_the_one_for_all() {
    let tls = Tls::for_host(REMOTE_FOR_TLS);
    let (judge, http, socks) = (tls.server(Some), tls.server(http_tunnel), tls.server(socks_tunnel));
    for (variable, scheme, proxy) in [
        ("HTTPS_PROXY", "http", &http),
        ("all_proxy", "http", &http),
        ("https_proxy", "socks5h", &socks),
        ("ALL_PROXY", "socks5", &socks),
    ] {
        let variables = [TRUSTED, (variable, &address(scheme, proxy))];
        rescore(&judge, &format!("https://[{REMOTE_FOR_TLS}]"), &tls.authority_pem, &variables).says(GRADED);
        assert_eq!(proxy.take().len(), 2, "{variable}");
    }
}

#[test]
fn plain_http_is_never_shown_to_the_proxy_for_https() {
    let [judge, http] = [(); 2].map(|()| Server::start(|_| verdict(true)));
    let socks = Server::behind(socks_tunnel, |_| verdict(true));
    for (variable, scheme, proxy, answerer) in [
        ("HTTP_PROXY", "http", &http, &http),
        ("ALL_PROXY", "socks5", &socks, &socks),
        ("HTTPS_PROXY", "http", &http, &judge),
    ] {
        rescore(&judge, &format!("http://{REMOTE}"), "", &[(variable, &address(scheme, proxy))]).says(GRADED);
        assert_eq!(answerer.take().len(), 2, "{variable}");
    }
}

#[test]
fn this_machine_and_the_hosts_in_no_proxy_are_asked_directly() {
    let [judge, proxy] = [(); 2].map(|()| Server::start(|_| verdict(true)));
    for (host, exempt) in [("127.0.0.1", ""), (REMOTE, REMOTE)] {
        let variables = [("ALL_PROXY", &*address("http", &proxy)), ("NO_PROXY", exempt)];
        rescore(&judge, &format!("http://{host}"), "", &variables).says(GRADED);
        assert_eq!((judge.take().len(), proxy.take().len()), (2, 0));
    }
}

#[test]
fn a_proxy_that_cannot_be_used_is_not_passed_by_and_its_password_is_not_shown() {
    let judge = Server::start(|_| verdict(true));
    let broken = Server::behind(|_| None::<TcpStream>, |_| verdict(true));
    for scheme in ["socks5", "socks4a", "http", "socks6", "not an address"] {
        let proxy = address(scheme, &broken).replace("//", "//me:synthetic-password@");
        let output = rescore(&judge, &format!("http://{REMOTE}"), "", &[("ALL_PROXY", &proxy)]);
        output.is_refused(&["ALL_PROXY"]);
        assert!(judge.take().is_empty() && !output.err.contains("synthetic-password"), "{}", output.err);
    }
}
