"""Small e-invoices in the national formats, with the elements that their schemas give these values."""

from tests.support.files import _tag as tag


def fields(**values):
    return "".join(tag(name.replace("__", "/"), value) for name, value in values.items())


def facturae_invoice(number="735", kind="OO", sign=""):
    """A freelancer's invoice, with an equivalence surcharge, withholding, a disbursement and a payment on account."""
    tax = fields(TaxRate="21.00", TaxableBase__TotalAmount=f"{sign}1000.00", TaxAmount__TotalAmount=f"{sign}210.00")
    surcharge = fields(EquivalenceSurcharge="5.20", EquivalenceSurchargeAmount__TotalAmount=f"{sign}52.00")
    totals = {
        "TotalGrossAmountBeforeTaxes": "1000.00",
        "TotalTaxOutputs": "262.00",
        "TotalTaxesWithheld": "150.00",
        "InvoiceTotal": "1112.00",
        "TotalPaymentsOnAccount": "100.00",
        "TotalExecutableAmount": "1042.00",
        "TotalReimbursableExpenses": "30.00",
    }
    line = fields(ItemDescription="Sillas", Quantity="8.0", UnitPriceWithoutTax=f"{sign}125.000000")
    payment = fields(InstallmentDueDate="2026-04-03", AccountToBeCredited__IBAN="ES91 2100 0418 4502 0005 1332")
    return tag(
        "Invoice",
        tag("InvoiceHeader", fields(InvoiceNumber=number, InvoiceSeriesCode="LC", InvoiceClass=kind)),
        tag("InvoiceIssueData", fields(IssueDate="2026-03-04", InvoiceCurrencyCode="EUR")),
        tag("TaxesOutputs/Tax", tax, surcharge),
        tag("InvoiceTotals", fields(**{name: sign + amount for name, amount in totals.items()})),
        tag("Items/InvoiceLine", line, fields(ReceiverTransactionReference="P-77", GrossAmount=f"{sign}1000.000000")),
        tag("PaymentDetails/Installment", payment),
    )


def facturae(*invoices):
    seller = tag("Individual", fields(Name="Ana", FirstSurname="Muñoz", SecondSurname="Gil"))
    buyer = fields(TaxIdentification__TaxIdentificationNumber="B12345674", LegalEntity__CorporateName="Salas Río S.L.")
    content = (
        tag("FileHeader/Batch/InvoicesCount", str(len(invoices) or 1))
        + tag(
            "Parties",
            tag("SellerParty", fields(TaxIdentification__TaxIdentificationNumber="12345678Z"), seller),
            tag("BuyerParty", buyer),
        )
        + tag("Invoices", *invoices or [facturae_invoice()])
        + "<ds:Signature xmlns:ds='http://www.w3.org/2000/09/xmldsig#'/>"
    )
    namespace = "http://www.facturae.gob.es/formato/Versiones/Facturaev3_2_2.xml"
    return f"<fe:Facturae xmlns:fe='{namespace}'>{content}</fe:Facturae>".encode()


def fatturapa(*numbers, kind="TD01"):
    def party(role, number, name):
        return tag(f"{role}/DatiAnagrafici", tag("IdFiscaleIVA", fields(IdPaese="IT", IdCodice=number)), name)

    def body(number):
        general = fields(TipoDocumento=kind, Divisa="EUR", Data="2026-03-04", Numero=number)
        payment = fields(ModalitaPagamento="MP05", DataScadenzaPagamento="2026-04-03", ImportoPagamento="1130.00")
        return tag(
            "FatturaElettronicaBody",
            tag("DatiGenerali/DatiGeneraliDocumento", general, fields(DatiRitenuta__ImportoRitenuta="200.00")),
            tag(
                "DatiBeniServizi",
                tag("DettaglioLinee", fields(Descrizione="Consulenza", PrezzoTotale="1000.00")),
                tag("DettaglioLinee", fields(Descrizione="Pranzo", PrezzoTotale="100.00")),
                tag("DatiRiepilogo", fields(AliquotaIVA="22.00", ImponibileImporto="1000.00", Imposta="220.00")),
                tag("DatiRiepilogo", fields(AliquotaIVA="10.00", ImponibileImporto="100.00", Imposta="10.00")),
            ),
            tag("DatiPagamento/DettaglioPagamento", payment, fields(IBAN="IT60X0542811101000000123456")),
        )

    header = tag(
        "FatturaElettronicaHeader",
        party("CedentePrestatore", "00743110157", tag("Anagrafica", fields(Nome="Lucia", Cognome="Ferri"))),
        party("CessionarioCommittente", "12345678903", fields(Anagrafica__Denominazione="Sale Po S.r.l.")),
    )
    content = header + "".join(map(body, numbers or ["12/A"]))
    namespace = "http://ivaservizi.agenziaentrate.gov.it/docs/xsd/fatture/v1.2"
    return f"<p:FatturaElettronica xmlns:p='{namespace}'>{content}</p:FatturaElettronica>".encode()


def cfdi(kind="I", folio="Folio='88'"):
    return f"""<Comprobante xmlns='http://www.sat.gob.mx/cfd/4' Serie='B' {folio} Fecha='2026-03-04T10:00:00'
        SubTotal='1100.00' Descuento='100.00' Moneda='MXN' Total='1060.00' TipoDeComprobante='{kind}'>
      <Emisor Rfc='SLA010101AB1' Nombre='SALAS LAGO'/><Receptor Rfc='XAXX010101000' Nombre='TALLER SUR'/>
      <Conceptos><Concepto Cantidad='2' Descripcion='Renta' ValorUnitario='550' Importe='1100.000000'/></Conceptos>
      <Impuestos TotalImpuestosTrasladados='160.00' TotalImpuestosRetenidos='100.00'><Traslados>
        <Traslado Base='1000.00' TipoFactor='Tasa' TasaOCuota='0.160000' Importe='160.00'/></Traslados></Impuestos>
      <Complemento><TimbreFiscalDigital UUID='0F8FAD5B-D9CB-469F-A165-70867728950E'/></Complemento>
    </Comprobante>""".encode()


def nfe(purpose="1"):
    totals = fields(vICMS="90.00", vST="0.00", vProd="500.00", vFrete="20.00", vSeg="5.00", vDesc="10.00")
    content = tag(
        "NFe/infNFe",
        tag("ide", fields(serie="1", nNF="4711", dhEmi="2026-03-04T10:00:00-03:00", finNFe=purpose)),
        tag("emit", fields(CNPJ="11222333000181", xNome="Móveis Ipê Ltda")),
        tag("det/prod", fields(xProd="Mesa", qCom="2.0000", vUnCom="250.0000000000", vProd="500.00", indTot="1")),
        tag("det/prod", fields(xProd="Palete", qCom="1.0000", vUnCom="9.00", vProd="9.00", indTot="0")),
        tag("total/ICMSTot", totals, fields(vIPI="25.00", vNF="540.00")),
        fields(cobr__dup__dVenc="2026-04-03"),
    )
    return tag("nfeProc xmlns='urn:x'", content).replace("urn:x", "http://www.portalfiscal.inf.br/nfe").encode()


def sunat(root="Invoice", totals="LegalMonetaryTotal"):
    party = "<PartyIdentification><ID schemeID='6'>20100070970</ID></PartyIdentification>"
    return tag(
        f"{root} xmlns='urn:oasis:names:specification:ubl:schema:xsd:{root}-2'",
        fields(ID="F001-55", IssueDate="2026-03-04", DocumentCurrencyCode="PEN"),
        tag("AccountingSupplierParty/Party", party, fields(PartyLegalEntity__RegistrationName="SALAS RIMAC S.A.C.")),
        tag("TaxTotal", fields(TaxAmount="36.00"), tag("TaxSubtotal", fields(TaxableAmount="200", TaxAmount="36"))),
        tag(totals, fields(LineExtensionAmount="200.00", PayableAmount="236.00")),
        tag(f"{root}Line", fields(LineExtensionAmount="200.00", Item__Description="Alquiler")),
    ).encode()
