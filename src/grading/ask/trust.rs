//! Which certificates a server may show.

use rustls::CertificateError;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

/// The system's authorities, or those in `SSL_CERT_FILE` and `SSL_CERT_DIR`. Mozilla's come too, since a small
/// container may have none, and a company's file often holds only its own.
pub fn config() -> TlsConfig {
    let local = rustls_native_certs::load_native_certs().certs;
    let roots = local.iter().chain(webpki_root_certs::TLS_SERVER_ROOT_CERTS);
    let roots = RootCerts::from(roots.map(|root| Certificate::from_der(root).to_owned()));
    TlsConfig::builder().root_certs(roots).build()
}

/// Why a certificate was turned down and how to mend that, if it is what `error` is about.
pub fn rejection(error: &ureq::Error) -> Option<(String, String)> {
    let cause = match error {
        ureq::Error::Rustls(cause) => cause,
        ureq::Error::Io(error) => error.get_ref()?.downcast_ref()?,
        _ => return None,
    };
    let rustls::Error::InvalidCertificate(fault) = cause else { return None };
    let mend = match (fault, rustls_native_certs::load_native_certs().errors.first()) {
        (CertificateError::UnknownIssuer, Some(unread)) => format!("check SSL_CERT_FILE and SSL_CERT_DIR: {unread}"),
        (CertificateError::UnknownIssuer, None) => {
            "add its authority to the system's certificates, or name a PEM file that holds it in SSL_CERT_FILE".into()
        }
        _ => {
            "the server needs a certificate that is in date, lists its host as an alternative name, and is not marked \
              CA:TRUE"
                .into()
        }
    };
    Some((cause.to_string(), mend))
}
