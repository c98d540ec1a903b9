<?xml version='1.0' encoding='utf-8'?>
<TS version="2.1" language="ko" sourcelanguage="en">
<extra-origin>Model-translated. No native speaker has reviewed it.</extra-origin>
<context>
<name>MapTriage</name>
<message><source>Accuracy report</source><translation>정확도 보고서</translation></message>
<message><source>pixels</source><translation>픽셀</translation></message>
<message><source>not recorded</source><translation>기록 없음</translation></message>
<message><source>{seconds} s</source><translation>{seconds}초</translation></message>
<message><source>{minutes} min</source><translation>{minutes}분</translation></message>
<message><source>{hours} h {minutes} min</source><translation>{hours}시간 {minutes}분</translation></message>
<message><source>Units found wrong</source><translation>오류가 발견된 검수 단위</translation></message>
<message><source>Area corrected ({unit})</source><translation>수정한 면적({unit})</translation></message>
<message><source>Share of the effort of a full review</source><translation>전체 검수 대비 작업량</translation></message>
<message><source>Pass</source><translation>합격</translation></message>
<message><source>Fail</source><translation>불합격</translation></message>
<message><source>Undecided</source><translation>판단 보류</translation></message>
<message><source>No verdict</source><translation>판정 없음</translation></message>
<message><source>Pass as a whole, but not on every sheet</source><translation>전체는 합격이나 일부 도엽은 합격하지 못함</translation></message>
<message><source>No audit</source><translation>표본 검사 없음</translation></message>
<message><source>This queue has no audit sample, so nothing can be said about the map's accuracy.</source><translation>이 대기열에는 표본이 없어 지도의 정확도를 알 수 없습니다.</translation></message>
<message><source>Only the mapped background was sampled, so only its omission is reported. Ground that corrections turned into background was not sampled, and is not in the figures.</source><translation>배경으로 분류된 곳만 표본을 뽑았으므로 그 누락률만 보고합니다. 수정으로 배경이 된 곳은 표본에 없으며 수치에도 들어 있지 않습니다.</translation></message>
<message><source>Background audit</source><translation>배경 표본 검사</translation></message>
<message><source>Audit incomplete</source><translation>표본 검사 미완료</translation></message>
<message><source>The figures are provisional, and the whole map has no verdict until the audit is complete.</source><translation>수치는 잠정적이며, 표본 검사가 끝나기 전에는 지도 전체를 판정하지 않습니다.</translation></message>
<message><source>The map reaches the accuracy that was asked for.</source><translation>지도가 요구 정확도에 도달했습니다.</translation></message>
<message><source>The map does not reach the accuracy that was asked for.</source><translation>지도가 요구 정확도에 미치지 못합니다.</translation></message>
<message><source>The audit cannot tell yet whether the map reaches the accuracy that was asked for.</source><translation>지도가 요구 정확도에 도달했는지 아직 표본 검사로 가릴 수 없습니다.</translation></message>
<message><source>Checks at {points} random points show that about {estimate} of its area has the right class, and very likely between {low} and {high}. The target is {target}.</source><translation>무작위 표본점 {points}곳을 확인한 결과, 면적의 약 {estimate}가 올바른 클래스이며 실제 값은 {low}에서 {high} 사이일 가능성이 매우 높습니다. 목표는 {target}입니다.</translation></message>
<message><source>These classes miss their own targets: {names}.</source><translation>다음 클래스는 개별 목표에 미달합니다: {names}.</translation></message>
<message><source>The {count} sheets were also judged one by one: {tally}.</source><translation>도엽 {count}매도 각각 판정했습니다: {tally}.</translation></message>
<message><source>These fail and need more correction: {names}.</source><translation>다음 도엽은 불합격이며 더 수정해야 합니다: {names}.</translation></message>
<message><source>Items that the reviewers left open: {count}.</source><translation>검수자가 미결로 남긴 항목: {count}개.</translation></message>
<message><source>Some of the review work is worth a second look, as the part on the team explains.</source><translation>일부 검수 작업은 다시 살펴볼 만합니다. ‘팀’ 절을 참고하세요.</translation></message>
<message><source>The result holds for the map in the state {state} (corrections: {count}).</source><translation>이 결과는 {state} 상태의 지도(수정 {count}건)에 대한 것입니다.</translation></message>
<message><source>These sheets appear too near the target for any practical sample to decide: {sheets}.</source><translation>다음 도엽은 목표에 너무 가까워 현실적인 크기의 표본으로는 판정하기 어려워 보입니다: {sheets}.</translation></message>
<message><source>The map appears too near the target for any practical sample to decide.</source><translation>지도가 목표에 너무 가까워 현실적인 크기의 표본으로는 판정하기 어려워 보입니다.</translation></message>
<message><source>Add audit points to measure it.</source><translation>정확도를 측정하려면 표본점을 추가하세요.</translation></message>
<message><source>{answered} of the {planned} planned points are answered, so {points} more are needed.</source><translation>계획한 표본점 {planned}개 중 {answered}개에 답했으므로 {points}개가 더 필요합니다.</translation></message>
<message><source>Add about {points} audit points to reach a verdict.</source><translation>판정을 내리려면 표본점을 약 {points}개 추가하세요.</translation></message>
<message><source>Add about {points} audit points in all to these undecided sheets: {sheets}.</source><translation>판단이 보류된 다음 도엽에 표본점을 모두 약 {points}개 추가하세요: {sheets}.</translation></message>
<message><source>More correction, or an agreement, will settle it sooner than more points.</source><translation>표본점을 늘리기보다 더 수정하거나 협의하는 편이 빠릅니다.</translation></message>
<message><source>The result depends on the unsure answers. Settle them first.</source><translation>결과가 ‘모름’ 답에 따라 달라집니다. 그 답부터 확정하세요.</translation></message>
<message><source>The verdict stands. An interval of ±{margin} needs about {points} more points.</source><translation>판정은 유효합니다. 구간을 ±{margin}로 좁히려면 표본점이 약 {points}개 더 필요합니다.</translation></message>
<message><source>{first} and {count} more</source><translation>{first} 외 {count}매</translation></message>
<message><source>Overall accuracy</source><translation>전체 정확도</translation></message>
<message><source>Lower end of its 95% interval</source><translation>95% 신뢰구간 하한</translation></message>
<message><source>Upper end of its 95% interval</source><translation>95% 신뢰구간 상한</translation></message>
<message><source>Map and review</source><translation>분류 및 검수</translation></message>
<message><source>Models and datasets</source><translation>모델 및 데이터셋</translation></message>
<message><source>Engine</source><translation>엔진</translation></message>
<message><source>Apply corrections</source><translation>수정 사항 적용</translation></message>
<message><source>Writes the map with all reviewers' corrections: a raster for each sheet, the same map as polygons without gaps, the changes with who made them and when, and a final check. The original rasters stay as they are.</source><translation>모든 검수자의 수정을 반영한 지도를 씁니다. 도엽별 래스터, 같은 지도의 틈 없는 폴리곤, 누가 언제 바꾸었는지 적힌 변경 내역, 최종 점검 결과가 만들어집니다. 원본 래스터는 그대로 둡니다.</translation></message>
<message><source>A polygon map gets a corrected copy instead, which keeps its ids, attributes and outlines.</source><translation>폴리곤 지도는 대신 수정본이 만들어지며, ID와 속성, 외곽선이 그대로 유지됩니다.</translation></message>
<message><source>The minimum mapping unit, the smoothing and the right angles affect the polygons only. Drawn edges stay as they were drawn.</source><translation>최소 지도화 단위, 평활화, 직각화는 폴리곤에만 적용됩니다. 직접 그린 경계는 그린 그대로 남습니다.</translation></message>
<message><source>Polygon map, if it has moved</source><translation>폴리곤 지도(옮겨진 경우)</translation></message>
<message><source>Open the results in the project</source><translation>결과를 프로젝트에서 열기</translation></message>
<message><source>Corrected raster of the first sheet</source><translation>첫 도엽의 수정된 래스터</translation></message>
<message><source>Corrected rasters</source><translation>수정된 래스터</translation></message>
<message><source>Corrected polygons</source><translation>수정된 폴리곤</translation></message>
<message><source>Changes</source><translation>변경 내역</translation></message>
<message><source>Changed pixels</source><translation>변경된 픽셀 수</translation></message>
<message><source>Polygons in the other format</source><translation>다른 형식의 폴리곤</translation></message>
<message><source>Final check</source><translation>최종 점검</translation></message>
<message><source>Faults</source><translation>결함</translation></message>
<message><source>Number of faults</source><translation>결함 수</translation></message>
<message><source>Add audit points</source><translation>표본점 추가</translation></message>
<message><source>accuracy,acceptance,sample,sheet,sequential</source><translation>정확도,검수 판정,표본,도엽,축차</translation></message>
<message><source>Adds random points to a queue's audit: for the whole map, for the sheets that you name, or for those that are undecided against the target. The accuracy report advises how many.
The old points keep their answers, and the queue file is not changed. The verdicts allow for any number of additions.</source><translation>대기열의 표본 검사에 무작위 표본점을 추가합니다. 지도 전체, 지정한 도엽, 또는 목표 대비 판단이 보류된 도엽에 추가할 수 있습니다. 몇 개가 필요한지는 정확도 보고서가 알려 줍니다.
기존 표본점의 응답은 유지되며 대기열 파일은 바뀌지 않습니다. 판정은 표본점을 몇 번 추가하더라도 유효합니다.</translation></message>
<message><source>Review queue</source><translation>검수 대기열</translation></message>
<message><source>Points added</source><translation>추가한 표본점 수</translation></message>
<message><source>Points in the audit</source><translation>표본 검사의 표본점 수</translation></message>
<message><source>Dataset folder</source><translation>데이터셋 폴더</translation></message>
<message><source>Or a manifest</source><translation>또는 매니페스트</translation></message>
<message><source>A CSV with code and name, a QGIS style or a colour map. Type aihub for the paper's legend.</source><translation>code와 name 열이 있는 CSV, QGIS 스타일 또는 색상표입니다. 논문의 범례를 쓰려면 aihub를 입력하세요.</translation></message>
<message><source>Choose either a dataset folder or a manifest.</source><translation>데이터셋 폴더와 매니페스트 중 하나만 선택하세요.</translation></message>
<message><source>Number of units</source><translation>검수 단위 수</translation></message>
<message><source>Number of audit points</source><translation>표본점 수</translation></message>
<message><source>Output folder</source><translation>산출물 폴더</translation></message>
<message><source>Make an offline bundle</source><translation>오프라인 번들 만들기</translation></message>
<message><source>Downloads a Python, the engine's packages and its models into one file. “Set up engine” installs that on a computer with no network and no administrator.
A bundle for Windows can be made on any system, and the others on Linux or macOS. This computer needs the engine and a connection.</source><translation>Python과 엔진의 패키지, 모델을 파일 하나로 내려받습니다. “엔진 설치”은 네트워크와 관리자 권한이 없는 컴퓨터에 이 파일을 설치합니다.
Windows용 번들은 어느 시스템에서나 만들 수 있고, 나머지는 Linux나 macOS에서 만듭니다. 이 컴퓨터에는 엔진과 인터넷 연결이 필요합니다.</translation></message>
<message><source>Offline bundle</source><translation>오프라인 번들</translation></message>
<message><source>Size in MB</source><translation>크기(MB)</translation></message>
<message><source>Calibrate a model</source><translation>모델 보정</translation></message>
<message><source>Fits a model's temperature on the dataset's validation partition, so that its risk is the probability that a pixel is wrong.</source><translation>모델의 위험도가 픽셀이 틀릴 확률과 일치하도록, 데이터셋의 검증 파티션에서 모델의 온도를 추정합니다.</translation></message>
<message><source>Model folder</source><translation>모델 폴더</translation></message>
<message><source>New model folder</source><translation>새 모델 폴더</translation></message>
<message><source>Temperature</source><translation>온도</translation></message>
<message><source>Corrections carried over</source><translation>가져온 수정 수</translation></message>
<message><source>Verdicts carried over</source><translation>가져온 판정 수</translation></message>
<message><source>Audit answers carried over</source><translation>가져온 표본점 응답 수</translation></message>
<message><source>Decisions not carried over</source><translation>가져오지 못한 기록 수</translation></message>
<message><source>What became of the assignments</source><translation>배정 처리 결과</translation></message>
<message><source>Check a map against a photo</source><translation>영상으로 지도 점검</translation></message>
<message><source>change detection,update,quality control,acceptance,land cover</source><translation>변화 탐지,갱신,품질 관리,검수,토지 피복</translation></message>
<message><source>Learns from a map what each of its classes looks like in the photo, and finds the places that look like another class. No model is needed. It writes a review queue of those suspected changes, with an audit of the whole map, and a layer of them.</source><translation>각 클래스가 영상에서 어떻게 보이는지를 지도에서 배우고, 다른 클래스처럼 보이는 곳을 찾습니다. 모델은 필요 없습니다. 변화 의심 지역의 검수 대기열과 지도 전체의 표본 검사, 그리고 그 지역의 레이어를 만듭니다.</translation></message>
<message><source>Without a legend file, the names and colours in the map's paletted or categorised style are its legend. The layer's no data values, encoding, filter and unsaved edits are used too.</source><translation>범례 파일이 없으면 지도의 팔레트 또는 분류 스타일에 있는 이름과 색상을 범례로 씁니다. 레이어의 자료 없음 값, 인코딩, 필터, 저장하지 않은 편집 내용도 반영합니다.</translation></message>
<message><source>Polygon map</source><translation>폴리곤 지도</translation></message>
<message><source>Or class rasters</source><translation>또는 클래스 래스터</translation></message>
<message><source>Model folder for a second opinion</source><translation>의견을 더할 모델 폴더</translation></message>
<message><source>Folder for the queue</source><translation>대기열을 저장할 폴더</translation></message>
<message><source>Suspected changes</source><translation>변화 의심 지역</translation></message>
<message><source>Number of suspected changes</source><translation>변화 의심 지역 수</translation></message>
<message><source>Classes that the photo does not tell apart</source><translation>영상으로 구별되지 않는 클래스</translation></message>
<message><source>Check engine</source><translation>엔진 점검</translation></message>
<message><source>Maps a small photo as a self-test, and reports the engine's versions and its device. If CUDA is not in use, it says why.</source><translation>자체 테스트로 작은 영상을 분류하고, 엔진의 버전과 장치를 알려 줍니다. CUDA를 사용하지 않는 경우 그 이유도 알려 줍니다.</translation></message>
<message><source>Report</source><translation>보고서</translation></message>
<message><source>Device</source><translation>장치</translation></message>
<message><source>Estimate accuracy from a sample</source><translation>표본으로 정확도 추정</translation></message>
<message><source>Estimates overall, user's and producer's accuracy and class areas from any stratified random sample.
The sample has the columns mapped and reference, and stratum if the strata are not the mapped classes. The strata have stratum and pixels.</source><translation>임의의 층화 무작위 표본으로 전체 정확도, 사용자 정확도, 생산자 정확도와 클래스 면적을 추정합니다.
표본에는 mapped, reference 열이 있어야 하고, 층이 지도의 클래스와 다르면 stratum 열도 필요합니다. 층 파일에는 stratum, pixels 열이 있어야 합니다.</translation></message>
<message><source>Sample</source><translation>표본</translation></message>
<message><source>Strata</source><translation>층 목록</translation></message>
<message><source>Estimates</source><translation>추정 결과</translation></message>
<message><source>Evaluate models</source><translation>모델 평가</translation></message>
<message><source>Scores models, or stored probability rasters, on the dataset's test partition: classification, error detection, calibration and review queues, with bootstrap intervals.
It writes one page with the figures, a CSV for each table, and metrics.json. With no model and no predictions, it scores the starter model.</source><translation>데이터셋의 테스트 파티션에서 모델 또는 저장된 확률 래스터를 평가합니다. 분류, 오류 탐지, 보정, 검수 대기열의 성능을 부트스트랩 신뢰구간과 함께 제시합니다.
그림이 담긴 페이지 하나, 표별 CSV, metrics.json 파일을 저장합니다. 모델과 예측 결과를 모두 지정하지 않으면 기본 제공 모델을 평가합니다.</translation></message>
<message><source>Models (choose the card.json of each)</source><translation>모델(각 모델의 card.json 선택)</translation></message>
<message><source>Folder of probability rasters</source><translation>확률 래스터 폴더</translation></message>
<message><source>Evaluation report</source><translation>평가 보고서</translation></message>
<message><source>Metrics</source><translation>평가 지표</translation></message>
<message><source>mIoU of the first model</source><translation>첫 모델의 mIoU</translation></message>
<message><source>Import a model</source><translation>모델 가져오기</translation></message>
<message><source>Makes a model folder from a SegFormer or Mask2Former of Hugging Face, a model of segmentation-models-pytorch, a state dict of one of the paper's networks, or a Deepness ONNX file.
Type a model on the hub as org/name@revision. No code in a model is ever run. Give the new model to “Calibrate a model” next.</source><translation>Hugging Face의 SegFormer나 Mask2Former, segmentation-models-pytorch 모델, 논문에 쓰인 신경망의 state dict, Deepness ONNX 파일로 모델 폴더를 만듭니다.
허브의 모델은 org/name@revision 형식으로 입력하세요. 모델에 든 코드는 실행하지 않습니다. 새 모델은 이어서 “모델 보정”에 넣으세요.</translation></message>
<message><source>Models (*.onnx *.pt *.pth *.ckpt *.bin *.safetensors);;All files (*)</source><translation>모델 (*.onnx *.pt *.pth *.ckpt *.bin *.safetensors);;모든 파일 (*)</translation></message>
<message><source>Model file or hub id</source><translation>모델 파일 또는 허브 ID</translation></message>
<message><source>Or a folder from save_pretrained</source><translation>또는 save_pretrained로 만든 폴더</translation></message>
<message><source>A CSV or a class_mappings.json, in the order of the model's outputs. Default: its own.</source><translation>모델 출력 순서대로 된 CSV 또는 class_mappings.json입니다. 기본값: 모델 자체의 범례.</translation></message>
<message><source>Resolution in metres</source><translation>해상도(미터)</translation></message>
<message><source>Revision on the hub</source><translation>허브의 리비전</translation></message>
<message><source>Choose either a model file or hub id, or a folder.</source><translation>모델 파일이나 허브 ID, 또는 폴더 중 하나만 고르세요.</translation></message>
<message><source>Queues (*.gpkg *.GPKG)</source><translation>대기열 (*.gpkg *.GPKG)</translation></message>
<message><source>CSV files (*.csv *.CSV *.txt);;All files (*.*)</source><translation>CSV 파일 (*.csv *.CSV *.txt);;모든 파일 (*.*)</translation></message>
<message><source>Legends (*.csv *.CSV *.qml *.txt *.clr *.json);;All files (*)</source><translation>범례 (*.csv *.CSV *.qml *.txt *.clr *.json);;모든 파일 (*)</translation></message>
<message><source>Python of the engine, in place of the one that was set up</source><translation>설치된 엔진의 Python 대신 사용할 Python</translation></message>
<message><source>Build review queue</source><translation>검수 대기열 만들기</translation></message>
<message><source>quality control,review,rank,triage,uncertainty,tiles</source><translation>quality control,review,rank,triage,uncertainty,tiles,품질관리,검수,순위,선별,불확실성,타일</translation></message>
<message><source>Cuts one or many class rasters into tiles or polygons, ranks them for review, and draws the audit.
expected-error ranks by the wrong area that a unit is expected to hold, per unit of effort. paper ranks by an uncertainty measure over the foreground. boundary ranks by class boundaries, and needs no uncertainty. random is a baseline.
Rasters from “Segment orthophoto” know their uncertainty raster, photo and legend, so those can stay empty. A queue that has review decisions is never replaced.</source><translation>하나 이상의 클래스 래스터를 타일이나 폴리곤으로 나누어 검수 순위를 매기고, 표본점을 추출합니다.
expected-error는 검수 단위에서 예상되는 작업량 대비 오류 면적으로 순위를 매깁니다. paper는 전경의 불확실성 척도로 순위를 매깁니다. boundary는 클래스 경계로 순위를 매기며 불확실성이 필요 없습니다. random은 비교 기준입니다.
“정사영상 분류”로 만든 래스터에는 불확실성 래스터, 영상, 범례 정보가 들어 있으므로 해당 입력란은 비워 두어도 됩니다. 검수 결정이 있는 대기열은 절대 덮어쓰지 않습니다.</translation></message>
<message><source>A third-party map may be class rasters or a polygon layer. With probability rasters, from “Segment orthophoto” or any other tool, it is ranked by how far the model disagrees. Without any, it is ranked by boundary. Probability rasters alone give the map of their likeliest classes.</source><translation>다른 곳에서 만든 지도는 클래스 래스터나 폴리곤 레이어일 수 있습니다. “정사영상 분류”이나 다른 도구의 확률 래스터가 있으면 모델과 어긋나는 정도로 순위를 매기고, 없으면 boundary로 매깁니다. 확률 래스터만 주면 가장 유력한 클래스로 지도를 만듭니다.</translation></message>
<message><source>Class rasters</source><translation>클래스 래스터</translation></message>
<message><source>Or a polygon map</source><translation>또는 폴리곤 지도</translation></message>
<message><source>Review a polygon map feature by feature</source><translation>폴리곤 지도를 피처별로 검수</translation></message>
<message><source>Units in the queue</source><translation>대기열의 검수 단위 수</translation></message>
<message><source>Expected wrong pixels</source><translation>예상 오류 픽셀 수</translation></message>
<message><source>Reassign work</source><translation>작업 재배정</translation></message>
<message><source>Moves open units and audit points to other people: someone's whole share, some sheets, or a part of either. Separate several names with commas.
The change is saved in your own journal, and can be taken back.</source><translation>아직 끝나지 않은 검수 단위와 표본점을 다른 사람에게 넘깁니다. 한 사람의 몫 전체, 일부 도엽, 또는 그중 일부를 넘길 수 있습니다. 이름이 여러 개이면 쉼표로 구분하세요.
변경 내용은 본인의 검수 기록에 저장되며 취소할 수 있습니다.</translation></message>
<message><source>Reopen a reviewer's items</source><translation>검수자의 항목 다시 열기</translation></message>
<message><source>Opens one reviewer's decided items again, so that they are reviewed once more. Their corrections stay on the map unless you withdraw them.
Nothing is deleted. The change is saved in your own journal, and can be taken back.</source><translation>한 검수자가 결정한 항목을 다시 열어 한 번 더 검수하게 합니다. 철회하지 않는 한 그 검수자의 수정은 지도에 남습니다.
아무것도 삭제되지 않습니다. 변경 내용은 본인의 검수 기록에 저장되며 취소할 수 있습니다.</translation></message>
<message><source>States the map's accuracy and class areas from the queue's audit, before and after correction, with 95% intervals. It writes one page to attach to a delivery, with JSON and CSV beside it.
The map and each sheet pass, fail or are undecided once their audit points are answered. A layer shows the sheets by verdict.</source><translation>대기열의 표본 검사로 수정 전후의 지도 정확도와 클래스별 면적을 95% 신뢰구간과 함께 제시합니다. 납품에 첨부할 보고서 한 부와 JSON 및 CSV 파일을 만듭니다.
표본점에 모두 답하면 지도 전체와 각 도엽이 합격, 불합격 또는 판단 보류로 판정됩니다. 도엽별 판정은 레이어로도 표시됩니다.</translation></message>
<message><source>Result against the target</source><translation>목표 대비 결과</translation></message>
<message><source>Sheets by verdict</source><translation>판정별 도엽</translation></message>
<message><source>Audit points to add</source><translation>추가할 표본점 수</translation></message>
<message><source>Segment orthophoto</source><translation>정사영상 분류</translation></message>
<message><source>land cover,classify,segmentation,uncertainty,neural network</source><translation>land cover,classify,segmentation,uncertainty,neural network,토지피복,분류,영상분할,불확실성,신경망</translation></message>
<message><source>Maps the land cover of an orthophoto, and how uncertain each pixel is.
The first band of the uncertainty raster is risk: the probability that the pixel's class is wrong. Give the results to “Build review queue” to find out where to look first.
The runner-up raster holds the second most likely class. It is always written, beside the classes unless you name another place.
Any raster layer will do. A web map (WMS, WMTS, XYZ) needs an extent or a mask layer, and that part of it is saved beside the classes.
The starter model is for trying the tool. For production, train a model on your own imagery.</source><translation>정사영상의 토지피복을 분류하고 픽셀별 불확실성을 계산합니다.
불확실성 래스터의 첫 밴드는 위험도(risk), 즉 픽셀의 클래스가 틀릴 확률입니다. 어디부터 살펴볼지 알아보려면 결과를 “검수 대기열 만들기”에 입력하세요.
차순위 래스터에는 두 번째로 가능성이 높은 클래스가 담깁니다. 이 래스터는 항상 저장되며, 위치를 따로 지정하지 않으면 클래스 래스터와 같은 폴더에 놓입니다.
어떤 래스터 레이어든 사용할 수 있습니다. 웹 지도(WMS, WMTS, XYZ)에는 범위나 마스크 레이어가 필요하며, 해당 부분의 영상이 클래스 래스터와 같은 폴더에 저장됩니다.
기본 제공 모델은 체험용입니다. 실무에는 보유한 영상으로 학습한 모델을 사용하세요.</translation></message>
<message><source>Orthophoto</source><translation>정사영상</translation></message>
<message><source>Models to average it with (their card.json)</source><translation>함께 평균할 모델(각 card.json)</translation></message>
<message><source>Classes</source><translation>클래스</translation></message>
<message><source>Uncertainty</source><translation>불확실성</translation></message>
<message><source>Runner-up classes</source><translation>차순위 클래스</translation></message>
<message><source>Class probabilities</source><translation>클래스 확률</translation></message>
<message><source>Set up engine</source><translation>엔진 설치</translation></message>
<message><source>Installs the engine for this QGIS profile, at pinned versions, and ends with a real inference as its self-test. Run it again to repair or update the engine.
The download is about 0.4 GB for the CPU, and 3.2 GB with CUDA or from the default index on Linux. It goes through QGIS's proxy. With an offline bundle or a folder of wheels, nothing is downloaded.
“Python” is the one to build on, or the one to use as it is. It must be version 3.11 or newer. Without it, an installed one or QGIS's own is taken, so that a package mirror is enough. With an older QGIS, name a mirror of conda-forge too.</source><translation>이 QGIS 프로필의 엔진을 고정된 버전으로 설치하고, 실제 추론으로 자체 테스트를 합니다. 엔진을 복구하거나 업데이트하려면 다시 실행하세요.
내려받는 양은 CPU용이 약 0.4 GB이고, CUDA용이나 Linux의 기본 인덱스는 3.2 GB입니다. QGIS의 프록시를 거칩니다. 오프라인 번들이나 wheel 폴더를 쓰면 아무것도 내려받지 않습니다.
“Python”은 바탕으로 삼거나 그대로 쓸 Python이며, 3.11 이상이어야 합니다. 비워 두면 설치된 Python이나 QGIS의 Python을 쓰므로 패키지 미러만 있으면 됩니다. 오래된 QGIS에서는 conda-forge 미러도 지정하세요.</translation></message>
<message><source>Install or repair</source><translation>설치 또는 복구</translation></message>
<message><source>Use a Python that has its packages already</source><translation>패키지가 이미 설치된 Python 사용</translation></message>
<message><source>Remove</source><translation>제거</translation></message>
<message><source>Action</source><translation>작업</translation></message>
<message><source>Build of torch</source><translation>torch 빌드</translation></message>
<message><source>Python</source><translation>Python</translation></message>
<message><source>Folder of wheels</source><translation>wheel 폴더</translation></message>
<message><source>The engine's Python</source><translation>엔진의 Python</translation></message>
<message><source>Simulate a review</source><translation>검수 시뮬레이션</translation></message>
<message><source>A simulated reviewer answers a copy of the queue and its audit from reference labels, and fixes connected errors of at least 64 pixels. The results show how much wrong area the queue leads to for the effort.
A second one uses the dock's tools and pays for each key and click. Its results show the errors that so many actions remove.
The copy can go on to “Apply corrections” and “Accuracy report”.</source><translation>모의 검수자가 참조 라벨로 대기열 사본과 그 표본 검사에 답하고, 64픽셀 이상 이어진 오류를 수정합니다. 결과는 들인 작업량에 대해 대기열이 얼마나 많은 오류 면적을 찾아 주는지 보여 줍니다.
두 번째 모의 검수자는 검수 패널의 도구를 쓰며 키 입력과 클릭을 하나하나 셉니다. 그 결과는 그만큼의 조작으로 없앤 오류를 보여 줍니다.
사본은 “수정 사항 적용”과 “정확도 보고서”에 넘길 수 있습니다.</translation></message>
<message><source>The queue with the simulated decisions</source><translation>시뮬레이션한 결정이 담긴 대기열</translation></message>
<message><source>Share of errors found at 20% of the effort</source><translation>작업량 20%에서 발견한 오류 비율</translation></message>
<message><source>The same share in active-learning order</source><translation>학습 순서에서의 같은 비율</translation></message>
<message><source>Share of errors removed by the keys and clicks</source><translation>키 입력과 클릭으로 없앤 오류 비율</translation></message>
<message><source>Split a dataset by sheets</source><translation>도엽별 데이터셋 분할</translation></message>
<message><source>Assigns whole map sheets to training, validation and test, within each region, and writes a manifest. No tile is moved or changed.
The folder has the subfolders image and label. Sheets and regions come from AI Hub names, a pattern, a manifest or a grid. Screening finds no cloud or shadow.</source><translation>권역마다 도엽을 통째로 학습, 검증, 테스트에 배정하고 매니페스트를 저장합니다. 타일을 옮기거나 변경하지 않습니다.
폴더에는 image와 label 하위 폴더가 있어야 합니다. 도엽과 권역은 AI Hub 파일 이름, 패턴, 매니페스트 또는 격자로 정합니다. 타일 선별은 구름이나 그림자를 찾아내지 않습니다.</translation></message>
<message><source>Manifest</source><translation>매니페스트</translation></message>
<message><source>Counts</source><translation>집계표</translation></message>
<message><source>Partition map</source><translation>파티션 지도</translation></message>
<message><source>Dropped tiles</source><translation>제외된 타일</translation></message>
<message><source>Teach a model from samples</source><translation>샘플로 모델 가르치기</translation></message>
<message><source>Learns your own legend from a few samples on one or more photos, in a minute or so and without a GPU.
Samples are points, lines or polygons with a class field, a class raster, or a reviewed queue. Twenty points for each class, spread over the photo, are a good start. Give the new model to “Segment orthophoto” next.</source><translation>하나 이상의 영상에 찍은 샘플 몇 개로 사용자의 범례를 학습합니다. GPU 없이 1분 정도 걸립니다.
샘플은 클래스 필드가 있는 점, 선 또는 폴리곤이나 클래스 래스터, 또는 검수한 대기열입니다. 클래스마다 점 20개를 영상 전체에 고루 찍어 시작하면 좋습니다. 다음으로 새 모델을 “정사영상 분류”에 지정하세요.</translation></message>
<message><source>Samples</source><translation>샘플</translation></message>
<message><source>Or a reviewed queue</source><translation>또는 검수한 대기열</translation></message>
<message><source>Model folder to build on</source><translation>기반 모델 폴더</translation></message>
<message><source>Class field of the samples</source><translation>샘플의 클래스 필드</translation></message>
<message><source>Cross-validated mean F1 score</source><translation>교차 검증 평균 F1 점수</translation></message>
<message><source>Classes that need more samples</source><translation>샘플이 더 필요한 클래스</translation></message>
<message><source>Choose samples, class rasters or a reviewed queue.</source><translation>샘플, 클래스 래스터 또는 검수한 대기열을 선택하세요.</translation></message>
<message><source>F1 scores from spatial cross-validation on the samples. This is no audit of the map.</source><translation>샘플에 대한 공간 교차 검증의 F1 점수입니다. 지도에 대한 표본 검사가 아닙니다.</translation></message>
<message><source>Train a model</source><translation>모델 학습</translation></message>
<message><source>Trains a network on the dataset's training partition, and keeps the epoch that is best on validation.
The defaults are the paper's, and take days without a CUDA GPU. If you cancel, the same settings and folder go on from the last whole epoch. Give the model to “Calibrate a model” next.</source><translation>데이터셋의 학습 파티션으로 신경망을 학습하고, 검증 성능이 가장 좋은 에포크를 보관합니다.
기본값은 논문의 설정이며, CUDA 그래픽 카드가 없으면 며칠이 걸립니다. 취소하더라도 같은 설정과 폴더로 실행하면 마지막으로 완료한 에포크부터 이어집니다. 학습이 끝나면 모델을 “모델 보정”에 입력하세요.</translation></message>
<message><source>Validation mIoU</source><translation>검증 mIoU</translation></message>
<message><source>Learning curve</source><translation>학습 곡선</translation></message>
<message><source>Show or hide the attributes. An edit is saved like a decision, and the map's file stays.</source><translation>속성을 보이거나 숨깁니다. 편집은 결정처럼 저장되며, 지도 파일은 바뀌지 않습니다.</translation></message>
<message><source>On the map: {value}</source><translation>지도의 원래 값: {value}</translation></message>
<message><source>empty</source><translation>비어 있음</translation></message>
<message><source>Decisions wait until the export or the remap has ended, so that none is left out.</source><translation>빠지는 결정이 없도록, 내보내기나 다시 분류가 끝날 때까지 결정할 수 없습니다.</translation></message>
<message><source>{feature}: {field} saved.</source><translation>{feature}: {field} 값을 저장했습니다.</translation></message>
<message><source>{feature}: {field} was not saved.</source><translation>{feature}: {field} 값을 저장하지 않았습니다.</translation></message>
<message><source>New feature, cut from feature {number}</source><translation>피처 {number}에서 분리되는 새 피처</translation></message>
<message><source>Feature {number}</source><translation>피처 {number}</translation></message>
<message><source>{path} has moved or is gone. Your decisions are safe.</source><translation>{path} 파일이 이동되었거나 없어졌습니다. 결정은 안전하게 보관되어 있습니다.</translation></message>
<message><source>{path} is damaged, or is not the file that this queue was built on. Your decisions are safe.</source><translation>{path} 파일이 손상되었거나, 이 대기열을 만들 때 사용한 파일이 아닙니다. 결정은 안전하게 보관되어 있습니다.</translation></message>
<message><source>Locate…</source><translation>찾기…</translation></message>
<message><source>This place cannot be shown in the project's CRS. Choose another CRS.</source><translation>이 위치는 프로젝트 좌표계로 표시할 수 없습니다. 다른 좌표계를 선택하세요.</translation></message>
<message><source>The photo {name} was removed from the project. Your decisions are safe.</source><translation>{name} 영상이 프로젝트에서 제거되었습니다. 결정은 안전하게 보관되어 있습니다.</translation></message>
<message><source>Show it again</source><translation>다시 표시</translation></message>
<message><source>Locate {name}</source><translation>{name} 찾기</translation></message>
<message><source>No unit is reviewed yet.</source><translation>아직 검수한 단위가 없습니다.</translation></message>
<message><source>Area corrected</source><translation>수정한 면적</translation></message>
<message><source>Model's expectation</source><translation>모델의 예상</translation></message>
<message><source>{share} of the queue's effort</source><translation>대기열 작업량의 {share}</translation></message>
<message><source>Target</source><translation>목표</translation></message>
<message><source>Checking the map</source><translation>지도 점검 중</translation></message>
<message><source>These layers were checked before, with other data or options. That check stays as it is.</source><translation>이 레이어들은 다른 자료나 옵션으로 이미 점검했습니다. 그 점검 결과는 그대로 둡니다.</translation></message>
<message><source>Check in a new folder</source><translation>새 폴더에서 점검</translation></message>
<message><source>The map that you started in another project is ready in {folder}.</source><translation>다른 프로젝트에서 시작한 지도가 {folder}에 준비되었습니다.</translation></message>
<message><source>Show</source><translation>보기</translation></message>
<message><source>Suspected changes: {count}. They are also a layer, which shows when you close the review.</source><translation>변화 의심 지역: {count}곳. 레이어로도 추가했으며, 검수를 닫으면 보입니다.</translation></message>
<message><source>No change is suspected. The queue has the objects that the photo confirms least.</source><translation>변화가 의심되는 곳이 없습니다. 대기열에는 영상으로 가장 덜 확인되는 객체가 들어 있습니다.</translation></message>
<message><source>Last year's map or a contractor's, as polygons or a class raster.</source><translation>지난해 지도 또는 용역 성과입니다. 폴리곤이나 클래스 래스터를 쓸 수 있습니다.</translation></message>
<message><source>The field with each polygon's class, as a code or a name.</source><translation>폴리곤의 클래스가 코드나 이름으로 들어 있는 필드입니다.</translation></message>
<message><source>The new photo to compare the map with.</source><translation>지도와 비교할 새 영상입니다.</translation></message>
<message><source>Check the map</source><translation>지도 점검하기</translation></message>
<message><source>Find where the photo contradicts the map. No model is needed.</source><translation>영상과 지도가 어긋나는 곳을 찾습니다. 모델은 필요 없습니다.</translation></message>
<message><source>Options</source><translation>옵션</translation></message>
<message><source>Map</source><translation>지도</translation></message>
<message><source>Class field</source><translation>클래스 필드</translation></message>
<message><source>Add your map and a new orthophoto to the project, to find what has changed.</source><translation>변화를 찾으려면 지도와 새 정사영상을 프로젝트에 추가하세요.</translation></message>
<message><source>Choose the field that holds the class.</source><translation>클래스가 들어 있는 필드를 고르세요.</translation></message>
<message><source>The folder of a model whose opinion is combined with what the map teaches.</source><translation>지도에서 배운 내용에 의견을 더할 모델의 폴더입니다.</translation></message>
<message><source>None</source><translation>없음</translation></message>
<message><source>The queue and your decisions go here.</source><translation>대기열과 판정이 여기에 저장됩니다.</translation></message>
<message><source>Beside the map</source><translation>지도 옆</translation></message>
<message><source>Model</source><translation>모델</translation></message>
<message><source>Smallest change</source><translation>최소 변화 크기</translation></message>
<message><source>Save in</source><translation>저장 위치</translation></message>
<message><source>Choose a photo other than the map.</source><translation>지도가 아닌 다른 영상을 고르세요.</translation></message>
<message><source>Style the layer by class first, if you want your own names and colours.</source><translation>고유한 이름과 색을 쓰려면 먼저 레이어에 클래스별 스타일을 지정하세요.</translation></message>
<message><source>Classes from the layer's style: {names}</source><translation>레이어 스타일의 클래스: {names}</translation></message>
<message><source>Pair the classes</source><translation>클래스 짝짓기</translation></message>
<message><source>Your map</source><translation>내 지도</translation></message>
<message><source>The model</source><translation>모델</translation></message>
<message><source>No opinion</source><translation>의견 없음</translation></message>
<message><source>Tick what the model calls each of your classes. A class without a tick is judged without the model.</source><translation>각 클래스에 해당하는 모델의 클래스를 선택하세요. 선택하지 않은 클래스는 모델 없이 판단합니다.</translation></message>
<message><source>Redone: {decision}</source><translation>다시 실행함: {decision}</translation></message>
<message><source>There is nothing to redo.</source><translation>다시 실행할 결정이 없습니다.</translation></message>
<message><source>Saved, but the next item cannot be read.</source><translation>저장했지만 다음 항목을 읽을 수 없습니다.</translation></message>
<message><source>Nothing was saved.</source><translation>아무것도 저장되지 않았습니다.</translation></message>
<message><source>At point {number} you saw {seen}. The map has {mapped}.</source><translation>표본점 {number}의 판독 결과는 {seen}, 지도의 분류는 {mapped}입니다.</translation></message>
<message><source>Next come the {name} items that are most like those.</source><translation>그와 가장 비슷한 {name} 항목이 이어서 나옵니다.</translation></message>
<message><source>Undone: {decision}</source><translation>실행 취소함: {decision}</translation></message>
<message><source>There is nothing to undo.</source><translation>실행 취소할 결정이 없습니다.</translation></message>
<message><source>Press the class of the selection. {key} deselects it.</source><translation>선택 영역의 클래스를 누르세요. {key} 키를 누르면 선택이 해제됩니다.</translation></message>
<message><source>Clicks now go to another tool. {key} takes them back.</source><translation>지금은 다른 도구가 클릭을 받습니다. 되돌리려면 {key} 키를 누르세요.</translation></message>
<message><source>The map is right here, or you have finished fixing it.</source><translation>이곳의 지도가 맞거나, 수정을 마쳤습니다.</translation></message>
<message><source>The map is wrong here, and you leave it as it is.</source><translation>이곳의 지도가 틀렸지만 그대로 둡니다.</translation></message>
<message><source>The photo does not show what is here.</source><translation>영상으로는 이곳에 무엇이 있는지 알 수 없습니다.</translation></message>
<message><source>Go back one item, without deciding.</source><translation>결정하지 않고 이전 항목으로 이동합니다.</translation></message>
<message><source>Go on one item, without deciding.</source><translation>결정하지 않고 다음 항목으로 이동합니다.</translation></message>
<message><source>Take back your last decision and return to its item.</source><translation>마지막 결정을 취소하고 그 항목으로 돌아갑니다.</translation></message>
<message><source>Make the decision again that you took back ({key}).</source><translation>취소한 결정을 다시 실행합니다({key}).</translation></message>
<message><source>After a correction, preview what else in view would change in the same way.</source><translation>수정한 뒤, 화면 안에서 같은 방식으로 바뀔 곳을 미리 봅니다.</translation></message>
<message><source>Return to the item after panning or zooming.</source><translation>화면을 이동하거나 확대/축소한 뒤 항목으로 돌아갑니다.</translation></message>
<message><source>Show the bare photo for as long as you hold this.</source><translation>누르고 있는 동안 영상만 표시합니다.</translation></message>
<message><source>Show in purple where the model is uncertain.</source><translation>모델이 확신하지 못하는 곳을 보라색으로 표시합니다.</translation></message>
<message><source>{name} (code {code}): relabel the selection, or else the whole item.</source><translation>{name}(코드 {code}): 선택 영역을 이 클래스로 바꿉니다. 선택 영역이 없으면 항목 전체를 바꿉니다.</translation></message>
<message><source>It is saved with your next decision. Enter returns to the keys.</source><translation>다음 결정과 함께 저장됩니다. Enter를 누르면 단축키 입력으로 돌아갑니다.</translation></message>
<message><source>Note</source><translation>메모</translation></message>
<message><source>How strongly the map's colours cover the photo.</source><translation>지도 색상이 영상을 덮는 정도입니다.</translation></message>
<message><source>Map colours</source><translation>지도 색상</translation></message>
<message><source>Deliver the map</source><translation>지도 납품</translation></message>
<message><source>Each delivery gets a new folder in this one.</source><translation>납품할 때마다 이 폴더 안에 새 폴더가 생깁니다.</translation></message>
<message><source>Beside the queue</source><translation>대기열 옆</translation></message>
<message><source>Minimum mapping unit</source><translation>최소 지도화 단위</translation></message>
<message><source>Smoothing</source><translation>평활화</translation></message>
<message><source>Right angles for</source><translation>직각화할 클래스</translation></message>
<message><source>Id field</source><translation>ID 필드</translation></message>
<message><source>Area field</source><translation>면적 필드</translation></message>
<message><source>Format</source><translation>형식</translation></message>
<message><source>Title</source><translation>제목</translation></message>
<message><source>Targets for classes</source><translation>클래스별 목표</translation></message>
<message><source>Language</source><translation>언어</translation></message>
<message><source>Deliver</source><translation>납품</translation></message>
<message><source>No class</source><translation>클래스 없음</translation></message>
<message><source>Also a Shapefile</source><translation>Shapefile도 함께</translation></message>
<message><source>Also a File Geodatabase</source><translation>File Geodatabase도 함께</translation></message>
<message><source>Add fields that say what changed</source><translation>변경 내용을 알리는 필드 추가</translation></message>
<message><source>The name of a new field</source><translation>새 필드의 이름</translation></message>
<message><source>Merge corrected pieces with their neighbours</source><translation>수정한 조각을 이웃과 병합</translation></message>
<message><source>Off</source><translation>끔</translation></message>
<message><source>MapTriage Review</source><translation>MapTriage 검수</translation></message>
<message><source>Try again</source><translation>다시 시도</translation></message>
<message><source>{name} has this queue open in another QGIS, on {machine}. Close it there, or give your own name.</source><translation>{name} 님이 {machine}의 다른 QGIS에서 이 대기열을 열어 두었습니다. 그곳에서 닫거나 본인의 이름을 입력하세요.</translation></message>
<message><source>Open anyway</source><translation>그래도 열기</translation></message>
<message><source>The review is now in {folder}.</source><translation>검수 자료를 {folder} 폴더로 옮겼습니다.</translation></message>
<message><source>Moving the review</source><translation>검수 자료 옮기는 중</translation></message>
<message><source>Move the review into</source><translation>검수 자료를 옮길 폴더</translation></message>
<message><source>Exporting the corrected map</source><translation>수정된 지도 내보내는 중</translation></message>
<message><source>The corrected map and its report are in {folder}.</source><translation>수정된 지도와 보고서가 {folder} 폴더에 있습니다.</translation></message>
<message><source>Faults in the final check: {count}. A layer marks them.</source><translation>최종 점검의 결함: {count}건. 레이어에 표시했습니다.</translation></message>
<message><source>The final check passed.</source><translation>최종 점검을 통과했습니다.</translation></message>
<message><source>Close the review and show the map</source><translation>검수를 닫고 지도 보기</translation></message>
<message><source>Back to the form…</source><translation>양식으로 돌아가기…</translation></message>
<message><source>Verdicts of the sheets</source><translation>도엽별 판정</translation></message>
<message><source>Faults of the final check</source><translation>최종 점검의 결함</translation></message>
<message><source>Restored: {decision}</source><translation>복원함: {decision}</translation></message>
<message><source>Revoked: {decision}</source><translation>철회함: {decision}</translation></message>
<message><source>Time</source><translation>시간</translation></message>
<message><source>Decision</source><translation>결정</translation></message>
<message><source>By</source><translation>검수자</translation></message>
<message><source>Revoked by {reviewer}</source><translation>{reviewer} 님이 철회함</translation></message>
<message><source>Reopened or overruled on the Team tab</source><translation>팀 탭에서 다시 열렸거나 기각됨</translation></message>
<message><source>Only mine</source><translation>내 것만</translation></message>
<message><source>Leave out the decisions of other reviewers.</source><translation>다른 검수자의 결정을 숨깁니다.</translation></message>
<message><source>Go back</source><translation>돌아가기</translation></message>
<message><source>Return to the item where you were before you clicked a decision.</source><translation>결정을 클릭하기 전에 보던 항목으로 돌아갑니다.</translation></message>
<message><source>Restore</source><translation>복원</translation></message>
<message><source>Revoke</source><translation>철회</translation></message>
<message><source>Click a decision to see it, then take it back alone. Later decisions stay.</source><translation>결정을 클릭해 확인한 뒤 그 결정만 철회합니다. 이후의 결정은 그대로 남습니다.</translation></message>
<message><source>Put the revoked decision in effect again.</source><translation>철회한 결정을 다시 적용합니다.</translation></message>
<message><source>{item}: part → {name}</source><translation>{item}: 일부 → {name}</translation></message>
<message><source>Fix similar</source><translation>비슷한 곳 수정</translation></message>
<message><source>{decision} (+{count})</source><translation>{decision} (+{count}건)</translation></message>
<message><source>{item}: you saw {name}</source><translation>{item}: {name}(으)로 판독</translation></message>
<message><source>{item}: seen as {name}</source><translation>{item}: {name}(으)로 판독됨</translation></message>
<message><source>{item}: a part relabelled as {name}</source><translation>{item}: 일부를 {name}(으)로 변경</translation></message>
<message><source>{item}: relabelled as {name}</source><translation>{item}: {name}(으)로 변경</translation></message>
<message><source>{item}: {name} accepted</source><translation>{item}: {name} 추천 수락</translation></message>
<message><source>{item}: {fields} edited</source><translation>{item}: {fields} 편집</translation></message>
<message><source>{item}: finished</source><translation>{item}: 완료</translation></message>
<message><source>Answered</source><translation>판독함</translation></message>
<message><source>a decision revoked</source><translation>결정 철회</translation></message>
<message><source>a decision restored</source><translation>결정 복원</translation></message>
<message><source>settled</source><translation>조정됨</translation></message>
<message><source>a suggestion rejected</source><translation>추천 거부</translation></message>
<message><source>Audit point {number}</source><translation>표본점 {number}</translation></message>
<message><source>Rank {first}</source><translation>{first}순위</translation></message>
<message><source>The map</source><translation>지도</translation></message>
<message><source>Open</source><translation>미검수</translation></message>
<message><source>Correct</source><translation>맞음</translation></message>
<message><source>Corrected</source><translation>수정됨</translation></message>
<message><source>Wrong</source><translation>틀림</translation></message>
<message><source>Unsure</source><translation>모름</translation></message>
<message><source>{hits} of the last {count} {mapped} items were {found}.</source><translation>최근 {mapped} 항목 {count}개 중 {hits}개가 {found}(으)로 판정되었습니다.</translation></message>
<message><source>{hits} of the last {count} {mapped} items were partly {found}.</source><translation>최근 {mapped} 항목 {count}개 중 {hits}개가 일부 {found}(으)로 판정되었습니다.</translation></message>
<message><source>Nothing is left under this filter</source><translation>이 필터에는 남은 항목이 없습니다</translation></message>
<message><source>Change the filter in the list to go on.</source><translation>계속하려면 목록에서 필터를 바꾸세요.</translation></message>
<message><source>No items are left to review</source><translation>검수할 항목이 남아 있지 않습니다</translation></message>
<message><source>Press Finish to export the corrected map and open its report.</source><translation>“완료”를 눌러 수정된 지도를 내보내고 보고서를 여세요.</translation></message>
<message><source>Rank {rank} of {count}</source><translation>{count}개 중 {rank}순위</translation></message>
<message><source>Mapped mostly as {name}</source><translation>주된 분류: {name}</translation></message>
<message><source>Mapped as {name}</source><translation>분류: {name}</translation></message>
<message><source>The photo suggests {name}</source><translation>사진으로 추정: {name}</translation></message>
<message><source>Runner-up: {name}</source><translation>차순위: {name}</translation></message>
<message><source>{verdict}, by {reviewer}: {note}</source><translation>{verdict}, 검수자 {reviewer}: {note}</translation></message>
<message><source>{verdict}, by {reviewer}</source><translation>{verdict}, 검수자 {reviewer}</translation></message>
<message><source>No change is suspected. Of all objects, the photo confirms this one among the least.</source><translation>의심되는 변화는 없습니다. 모든 객체 가운데 사진으로 가장 덜 확인되는 것 중 하나입니다.</translation></message>
<message><source>Suspected change: this part of an object looks unlike its class.</source><translation>변화 의심: 객체의 이 부분이 지도의 클래스와 달라 보입니다.</translation></message>
<message><source>Suspected change: this whole object looks unlike its class.</source><translation>변화 의심: 이 객체 전체가 지도의 클래스와 달라 보입니다.</translation></message>
<message><source>Likelihood: {share}.</source><translation>가능성: {share}.</translation></message>
<message><source>What is at the centre of the crosshair? Press its class. The map is hidden until you answer.</source><translation>십자선 중심에 무엇이 있습니까? 해당 클래스를 누르세요. 응답할 때까지 지도는 숨겨집니다.</translation></message>
<message><source>No units are left, so the rest of the audit follows.</source><translation>남은 검수 단위가 없어 나머지 표본 검사가 이어집니다.</translation></message>
<message><source>You saw {name}</source><translation>내 판독: {name}</translation></message>
<message><source>To fix the map here, click an object or draw a shape, then press its class.</source><translation>이곳의 지도를 수정하려면 객체를 클릭하거나 도형을 그린 다음 클래스를 누르세요.</translation></message>
<message><source>A spot check: much of the map is like it, and little of that has been reviewed.</source><translation>확인용 항목: 지도에 이와 비슷한 곳이 많은데 아직 거의 검수되지 않았습니다.</translation></message>
<message><source>The decisions so far suggest that {share} of it is wrong.</source><translation>지금까지의 판정으로 보면 {share}가 틀렸을 것입니다.</translation></message>
<message><source>The decisions so far suggest that {share} of it is wrong. The model expects {other}.</source><translation>지금까지의 판정으로 보면 {share}가 틀렸을 것입니다. 모델의 예상은 {other}입니다.</translation></message>
<message><source>The model expects {share} of it to be wrong, and not just at class edges.</source><translation>모델의 예상 오류 비율은 {share}이며, 오류가 클래스 경계에만 있지는 않습니다.</translation></message>
<message><source>The model expects {share} of it to be wrong, most likely at class edges.</source><translation>모델의 예상 오류 비율은 {share}이며, 오류는 주로 클래스 경계에 있을 것입니다.</translation></message>
<message><source>Ranked by the {statistic} of {measure} over its foreground, which is {score}.</source><translation>전경에서 구한 {measure}의 {statistic} 값({score})으로 순위를 매겼습니다.</translation></message>
<message><source>Ranked by how much class boundary it holds, where maps are most often wrong.</source><translation>지도가 가장 자주 틀리는 곳인 클래스 경계의 양으로 순위를 매겼습니다.</translation></message>
<message><source>This queue is in random order.</source><translation>이 대기열은 무작위 순서입니다.</translation></message>
<message><source>Set up the engine…</source><translation>엔진 설치…</translation></message>
<message><source>Rank</source><translation>순위</translation></message>
<message><source>Class</source><translation>클래스</translation></message>
<message><source>Verdict</source><translation>판정</translation></message>
<message><source>Sheet</source><translation>도엽</translation></message>
<message><source>Audit point</source><translation>표본점</translation></message>
<message><source>The review order includes only the items that the list shows.</source><translation>검수 순서에는 목록에 표시된 항목만 포함됩니다.</translation></message>
<message><source>All classes</source><translation>모든 클래스</translation></message>
<message><source>All verdicts</source><translation>모든 판정</translation></message>
<message><source>All sheets</source><translation>모든 도엽</translation></message>
<message><source>Everyone</source><translation>모든 사람</translation></message>
<message><source>Only what this person has decided, and their open items.</source><translation>이 사람이 결정한 항목과 아직 남은 담당 항목만 봅니다.</translation></message>
<message><source>Learn from the decisions</source><translation>판정에서 학습</translation></message>
<message><source>Put the items first that are like those found wrong. The audit is not affected.</source><translation>틀린 것으로 판정된 항목과 비슷한 항목을 앞에 둡니다. 표본점에는 영향이 없습니다.</translation></message>
<message><source>Click an item to go to it.</source><translation>항목을 클릭하면 그곳으로 이동합니다.</translation></message>
<message><source>A raster layer of the project: a file or a web map.</source><translation>프로젝트의 래스터 레이어(파일 또는 웹 지도)입니다.</translation></message>
<message><source>The folder of a model that you have taught, trained or imported.</source><translation>가르치거나 학습시키거나 가져온 모델의 폴더입니다.</translation></message>
<message><source>Starter model</source><translation>기본 제공 모델</translation></message>
<message><source>Add an orthophoto to the project to begin.</source><translation>시작하려면 프로젝트에 정사영상을 추가하세요.</translation></message>
<message><source>The starter model is only a demonstration. For a usable map, teach your classes with a few clicks.</source><translation>기본 제공 모델은 시연용일 뿐입니다. 실제로 쓸 지도를 만들려면 클릭 몇 번으로 클래스를 가르치세요.</translation></message>
<message><source>Teach my classes</source><translation>내 클래스 가르치기</translation></message>
<message><source>Click examples on the photo, and see the map at once. Earlier teaching on this photo goes on.</source><translation>영상에서 예시를 클릭하면 지도가 바로 나타납니다. 이 영상에서 가르친 내용이 있으면 이어서 진행합니다.</translation></message>
<message><source>Map the photo</source><translation>영상 분류</translation></message>
<message><source>Map it with the model, and show the result.</source><translation>모델로 분류하고 결과를 표시합니다.</translation></message>
<message><source>Beside the project</source><translation>프로젝트와 같은 폴더</translation></message>
<message><source>Beside the photo</source><translation>영상과 같은 폴더</translation></message>
<message><source>Only the part in view</source><translation>화면에 보이는 부분만</translation></message>
<message><source>Map what the canvas shows now.</source><translation>지금 캔버스에 보이는 부분을 분류합니다.</translation></message>
<message><source>Map faster (int8)</source><translation>더 빠르게 분류(int8)</translation></message>
<message><source>Compute with 8-bit integers on the CPU. Up to 1% of the pixels get another class.</source><translation>CPU에서 8비트 정수로 계산합니다. 픽셀의 최대 1%가 다른 클래스로 분류됩니다.</translation></message>
<message><source>The ground size of a pixel to map at. Automatic is the model's, else the photo's.</source><translation>분류에 사용할 픽셀의 지상 크기입니다. “자동”은 모델의 해상도를, 없으면 영상의 해상도를 사용합니다.</translation></message>
<message><source>Automatic</source><translation>자동</translation></message>
<message><source>Tiles</source><translation>타일</translation></message>
<message><source>Polygons</source><translation>폴리곤</translation></message>
<message><source>What one item of the queue is.</source><translation>대기열의 항목 하나를 무엇으로 할지 정합니다.</translation></message>
<message><source>The map, the queue and your decisions go here.</source><translation>지도, 대기열, 결정이 이곳에 저장됩니다.</translation></message>
<message><source>Resolution</source><translation>해상도</translation></message>
<message><source>Review by</source><translation>검수 단위</translation></message>
<message><source>A review queue among the project's layers.</source><translation>프로젝트 레이어 중의 검수 대기열입니다.</translation></message>
<message><source>Review</source><translation>검수</translation></message>
<message><source>Open the queue of this layer.</source><translation>이 레이어의 대기열을 엽니다.</translation></message>
<message><source>Open a file…</source><translation>파일 열기…</translation></message>
<message><source>A queue's GeoPackage, or the samples.geojson of earlier teaching.</source><translation>대기열의 GeoPackage 또는 이전에 가르친 samples.geojson입니다.</translation></message>
<message><source>Carry decisions to a new queue…</source><translation>새 대기열로 판정 가져오기…</translation></message>
<message><source>Choose an old or damaged queue, and build a new one of the same ground that keeps its decisions.</source><translation>이전 대기열이나 손상된 대기열을 골라, 그 판정을 유지하는 같은 지역의 새 대기열을 만듭니다.</translation></message>
<message><source>Set up a team's review</source><translation>팀 검수 준비</translation></message>
<message><source>Choose several sheets, the reviewers and auditors, and the audit points of each sheet.</source><translation>여러 도엽, 검수자와 표본 검사자, 도엽당 표본점 수를 선택합니다.</translation></message>
<message><source>Rank maps for review…</source><translation>지도의 검수 순위 매기기…</translation></message>
<message><source>Check maps against photos…</source><translation>지도를 영상과 대조하기…</translation></message>
<message><source>Open a review</source><translation>검수 열기</translation></message>
<message><source>Queues and samples (*.gpkg *.GPKG *.geojson)</source><translation>대기열 및 샘플 (*.gpkg *.GPKG *.geojson)</translation></message>
<message><source>Continue {name}</source><translation>{name} 계속</translation></message>
<message><source>Carry decisions from</source><translation>판정을 가져올 대기열</translation></message>
<message><source>This queue is shared among {names}. You are none of them, so you see all of it.</source><translation>이 대기열은 {names} 님에게 배분되어 있습니다. 명단에 없는 이름이므로 대기열 전체가 표시됩니다.</translation></message>
<message><source>Another reviewer has this queue open too. You each have a journal, and see the other's decisions.</source><translation>다른 검수자도 이 대기열을 열고 있습니다. 검수 기록은 각자 따로 저장되며, 서로의 결정을 볼 수 있습니다.</translation></message>
<message><source>This queue or its map is in a temporary folder. When that is emptied, the review is lost.</source><translation>이 대기열 또는 지도가 임시 폴더에 있습니다. 임시 폴더를 비우면 검수 내용이 사라집니다.</translation></message>
<message><source>Move it…</source><translation>옮기기…</translation></message>
<message><source>This queue names no photo. Add your imagery to the project.</source><translation>이 대기열에는 영상이 지정되어 있지 않습니다. 프로젝트에 영상을 추가하세요.</translation></message>
<message><source>{folder} is read-only or full. You can look, but decisions cannot be saved until that is fixed.</source><translation>{folder} 폴더가 읽기 전용이거나 가득 찼습니다. 살펴볼 수는 있지만, 문제를 해결하기 전에는 결정을 저장할 수 없습니다.</translation></message>
<message><source>A line needs two points.</source><translation>선에는 점이 두 개 필요합니다.</translation></message>
<message><source>A shape needs three corners.</source><translation>도형에는 꼭짓점이 3개 이상 필요합니다.</translation></message>
<message><source>Nothing is selected. To relabel the whole item, press {key} first.</source><translation>선택된 것이 없습니다. 항목 전체의 클래스를 바꾸려면 먼저 {key} 키를 누르세요.</translation></message>
<message><source>Select what to fix first. Or press again to replace your answer, which is then not blind.</source><translation>먼저 수정할 곳을 선택하세요. 한 번 더 누르면 응답이 바뀌며, 이는 블라인드 응답이 아니게 됩니다.</translation></message>
<message><source>Press the class of your shape, or {key} to drop it.</source><translation>도형의 클래스를 누르세요. 도형을 버리려면 {key} 키를 누르세요.</translation></message>
<message><source>Finish the selection first.</source><translation>먼저 선택을 마치세요.</translation></message>
<message><source>This is an audit point. Press the class that you see, or Unsure.</source><translation>이 항목은 표본점입니다. 보이는 클래스나 “모름”을 누르세요.</translation></message>
<message><source>That would change no pixel.</source><translation>바뀌는 픽셀이 없습니다.</translation></message>
<message><source>{path} cannot be shown. Press Review to locate it.</source><translation>{path}을(를) 표시할 수 없습니다. 검수를 눌러 파일 위치를 지정하세요.</translation></message>
<message><source>{area}, before your corrections</source><translation>{area}, 수정 전 기준</translation></message>
<message><source>The starter model is only a demonstration. Teach it if this map is poor.</source><translation>기본 제공 모델은 시연용일 뿐입니다. 지도가 부정확하면 가르치세요.</translation></message>
<message><source>Click examples of your own classes, and map again.</source><translation>내 클래스의 예시를 클릭하고 다시 분류합니다.</translation></message>
<message><source>Click examples, and make a new map. Your decisions stay with this one.</source><translation>예시를 클릭해 새 지도를 만듭니다. 판정은 현재 지도에 남습니다.</translation></message>
<message><source>Teach</source><translation>가르치기</translation></message>
<message><source>Fix the likeliest errors first.</source><translation>오류 가능성이 높은 곳부터 수정합니다.</translation></message>
<message><source>Measure the accuracy at {count} random points, with the map hidden.</source><translation>지도를 숨긴 채 무작위 표본점 {count}개로 정확도를 측정합니다.</translation></message>
<message><source>Audit</source><translation>표본 검사</translation></message>
<message><source>You have no audit points.</source><translation>배정된 표본점이 없습니다.</translation></message>
<message><source>The map is saved. Return to the start page.</source><translation>지도는 저장되어 있습니다. 시작 페이지로 돌아갑니다.</translation></message>
<message><source>Close</source><translation>닫기</translation></message>
<message><source>Mapping the photo</source><translation>영상 분류 중</translation></message>
<message><source>Copying the photo</source><translation>영상 복사 중</translation></message>
<message><source>A smaller outline. The wheel does the same.</source><translation>더 작은 윤곽선입니다. 마우스 휠로도 바꿀 수 있습니다.</translation></message>
<message><source>A larger outline. The wheel does the same.</source><translation>더 큰 윤곽선입니다. 마우스 휠로도 바꿀 수 있습니다.</translation></message>
<message><source>Download SAM, which gives better outlines.</source><translation>더 정확한 윤곽선을 찾는 SAM을 다운로드합니다.</translation></message>
<message><source>Get SAM…</source><translation>SAM 받기…</translation></message>
<message><source>Relabel the outlined area as suggested.</source><translation>표시된 영역을 추천 클래스로 바꿉니다.</translation></message>
<message><source>Accept</source><translation>수락</translation></message>
<message><source>Change nothing, and never suggest this again.</source><translation>아무것도 바꾸지 않고, 이 추천을 다시 표시하지 않습니다.</translation></message>
<message><source>Reject</source><translation>거부</translation></message>
<message><source>The area that now differs from the original map, against effort. Errors left unfixed add nothing.</source><translation>작업량에 따른, 원래 지도와 현재 달라진 면적입니다. 고치지 않은 오류는 더하지 않습니다.</translation></message>
<message><source>The 95% interval of the corrected map's overall accuracy.</source><translation>수정된 지도의 전체 정확도에 대한 95% 신뢰구간입니다.</translation></message>
<message><source>The overall accuracy that the corrected map must reach.</source><translation>수정된 지도가 도달해야 하는 전체 정확도입니다.</translation></message>
<message><source>{number}%</source><translation>{number}%</translation></message>
<message><source>Target accuracy</source><translation>목표 정확도</translation></message>
<message><source>Found in the queue</source><translation>대기열에서 찾은 오류</translation></message>
<message><source>Expected by the model</source><translation>모델이 예상하는 오류</translation></message>
<message><source>Units with an error: {hits} of the last {count}.</source><translation>오류가 있던 검수 단위: 최근 {count}개 중 {hits}개.</translation></message>
<message><source>Units left out until someone has looked at a concern on the Team tab: {count}.</source><translation>팀 탭의 확인 사항을 살펴볼 때까지 제외한 검수 단위: {count}개.</translation></message>
<message><source>Your pace: {number} items an hour.</source><translation>내 작업 속도: 시간당 {number}개 항목.</translation></message>
<message><source>Nothing: this queue has no uncertainty raster.</source><translation>없음: 이 대기열에는 불확실성 래스터가 없습니다.</translation></message>
<message><source>About {area} wrong in the units not yet reviewed. This is no measurement.</source><translation>아직 검수하지 않은 단위에서 약 {area}의 오류가 예상됩니다. 측정값은 아닙니다.</translation></message>
<message><source>Accuracy after correction: {estimate} ({low} to {high}).</source><translation>수정 후 정확도: {estimate} ({low}~{high}).</translation></message>
<message><source>Originally mapped background that is really foreground: {estimate} ({low} to {high}).</source><translation>처음에 배경으로 분류된 곳 중 실제 전경의 비율: {estimate} ({low}~{high}).</translation></message>
<message><source>Nothing yet.</source><translation>아직 없습니다.</translation></message>
<message><source>Nothing: this queue has no audit.</source><translation>없음: 이 대기열에는 표본 검사가 없습니다.</translation></message>
<message><source>Measured by the audit</source><translation>표본 검사 측정값</translation></message>
<message><source>Measured by the audit (provisional)</source><translation>표본 검사 측정값(잠정)</translation></message>
<message><source>Provisional: {counted} of {planned} points.</source><translation>잠정 결과: 표본점 {planned}개 중 {counted}개.</translation></message>
<message><source>Answers given ahead of their turn ({count}) count when it comes.</source><translation>차례보다 먼저 한 응답({count}개)은 차례가 되면 집계됩니다.</translation></message>
<message><source>Pass: the map reaches the target.</source><translation>합격: 지도가 목표에 도달했습니다.</translation></message>
<message><source>Fail: the map is below the target.</source><translation>불합격: 지도가 목표에 미치지 못합니다.</translation></message>
<message><source>Undecided: the audit is complete, and cannot tell the map from the target.</source><translation>판단 보류: 표본 검사는 끝났지만, 지도가 목표에 도달했는지 가릴 수 없습니다.</translation></message>
<message><source>About {count} more points should decide it. Add them on the Team tab.</source><translation>표본점을 약 {count}개 더하면 판정할 수 있을 것입니다. 팀 탭에서 추가하세요.</translation></message>
<message><source>The map is too near the target for an audit of a usual size. Correct it further.</source><translation>지도가 목표에 너무 가까워 보통 규모의 표본 검사로는 판정할 수 없습니다. 더 수정하세요.</translation></message>
<message><source>Settle the unsure answers first.</source><translation>'모름'으로 답한 표본점부터 정리하세요.</translation></message>
<message><source>Answers at places that their auditor had worked on ({count}) are not blind, and may flatter the map.</source><translation>검사자가 이미 작업한 곳의 응답({count}개)은 지도를 본 뒤의 응답이므로 정확도가 높게 나올 수 있습니다.</translation></message>
<message><source>Correct or confirm some units first. Audit points teach nothing.</source><translation>먼저 몇 개의 단위를 수정하거나 확인하세요. 표본점은 학습에 쓰이지 않습니다.</translation></message>
<message><source>Teaching from the review</source><translation>검수 결과로 가르치는 중</translation></message>
<message><source>The folder of the model that made this map</source><translation>이 지도를 만든 모델의 폴더</translation></message>
<message><source>The new model would change nothing.</source><translation>새 모델로 바뀌는 곳이 없습니다.</translation></message>
<message><source>Building the new queue</source><translation>새 대기열을 만드는 중</translation></message>
<message><source>This is the new map, in {folder}. Your corrections were carried over.</source><translation>{folder}에 있는 새 지도입니다. 수정 내용을 이어받았습니다.</translation></message>
<message><source>Remap with my corrections</source><translation>내 수정으로 다시 분류</translation></message>
<message><source>Photo</source><translation>영상</translation></message>
<message><source>New map</source><translation>새 지도</translation></message>
<message><source>Other places</source><translation>다른 곳</translation></message>
<message><source>Show more of the random sample.</source><translation>무작위 표본을 더 보여 줍니다.</translation></message>
<message><source>Use the new map</source><translation>새 지도 사용</translation></message>
<message><source>Build its queue, and go on reviewing there.</source><translation>새 지도의 대기열을 만들고 그곳에서 검수를 계속합니다.</translation></message>
<message><source>Keep my map</source><translation>현재 지도 유지</translation></message>
<message><source>Discard the new map. Nothing changes.</source><translation>새 지도를 버립니다. 아무것도 바뀌지 않습니다.</translation></message>
<message><source>Corrections and confirmed units stay as they are, and this review is kept in its folder.</source><translation>수정한 곳과 확인한 단위는 그대로 유지되며, 이 검수는 원래 폴더에 보존됩니다.</translation></message>
<message><source>The new map needs a new audit: the {count} answers so far are not carried over.</source><translation>새 지도에는 새 표본 검사가 필요합니다. 지금까지의 답 {count}개는 이어지지 않습니다.</translation></message>
<message><source>{old} to {new}</source><translation>{old} → {new}</translation></message>
<message><source>Random changed places {first} to {last} of {count}</source><translation>무작위로 뽑은 변경 지점 {count}곳 중 {first}~{last}</translation></message>
<message><source>The new map changes {area}, which is {share} of the map. The largest changes: {changes}.</source><translation>새 지도에서는 지도의 {share}인 {area}이(가) 바뀝니다. 가장 큰 변경: {changes}.</translation></message>
<message><source>{area} of {old} to {new}</source><translation>{old} → {new} {area}</translation></message>
<message><source>Audit 1 in {count}</source><translation>표본점 1/{count}</translation></message>
<message><source>Queue only</source><translation>대기열만</translation></message>
<message><source>Audit only</source><translation>표본 검사만</translation></message>
<message><source>How often a random point measures the map's accuracy.</source><translation>지도의 정확도를 측정하는 무작위 표본점이 나오는 빈도입니다.</translation></message>
<message><source>Return to that audit point, with the map shown.</source><translation>지도를 표시한 상태로 그 표본점에 돌아갑니다.</translation></message>
<message><source>Review the items that are most like those next.</source><translation>그와 가장 비슷한 항목을 이어서 검수합니다.</translation></message>
<message><source>Decide</source><translation>결정</translation></message>
<message><source>List</source><translation>목록</translation></message>
<message><source>Progress</source><translation>진행 상황</translation></message>
<message><source>Teach the model from this review, map again, and see what would change before you accept it.</source><translation>이 검수 결과로 모델을 가르쳐 다시 분류하고, 수락하기 전에 무엇이 바뀌는지 확인합니다.</translation></message>
<message><source>Remap with my corrections…</source><translation>내 수정으로 다시 분류…</translation></message>
<message><source>See the whole map, and choose to teach, review or audit.</source><translation>지도 전체를 보고 가르치기, 검수, 표본 검사 중에서 선택합니다.</translation></message>
<message><source>Overview</source><translation>전체 보기</translation></message>
<message><source>Export the corrected map and open its report.</source><translation>수정된 지도를 내보내고 보고서를 엽니다.</translation></message>
<message><source>Finish</source><translation>완료</translation></message>
<message><source>Every decision is already saved.</source><translation>모든 결정은 이미 저장되어 있습니다.</translation></message>
<message><source>Every decision is saved as you make it.</source><translation>모든 결정은 즉시 저장됩니다.</translation></message>
<message><source>List (filtered)</source><translation>목록(필터됨)</translation></message>
<message><source>{done} of {all} units</source><translation>검수 단위 {done}/{all}</translation></message>
<message><source>{done} of {all} audit points</source><translation>표본점 {done}/{all}</translation></message>
<message><source>The suggestion was rejected.</source><translation>추천을 거부했습니다.</translation></message>
<message><source>History</source><translation>이력</translation></message>
<message><source>Team</source><translation>팀</translation></message>
<message><source>SAM gives better outlines. It is a download of {size} MB from Hugging Face ({name}), and runs on this computer. Clicks also work without it.</source><translation>SAM을 쓰면 윤곽선이 더 정확해집니다. Hugging Face({name})에서 {size} MB를 다운로드하며, 이 컴퓨터에서 실행됩니다. SAM이 없어도 클릭은 작동합니다.</translation></message>
<message><source>Download</source><translation>다운로드</translation></message>
<message><source>Downloading SAM</source><translation>SAM 내려받는 중</translation></message>
<message><source>Not saved yet. Look at the outline, then press {key} again or {enter} to make it {name}.</source><translation>아직 저장하지 않았습니다. 윤곽선을 확인한 뒤 {key} 키를 다시 누르거나 {enter} 키를 누르면 {name}(으)로 바뀝니다.</translation></message>
<message><source>The last outline was not saved.</source><translation>직전 윤곽선은 저장되지 않았습니다.</translation></message>
<message><source>Nothing is selected.</source><translation>선택된 것이 없습니다.</translation></message>
<message><source>Outlining…</source><translation>윤곽선을 찾는 중…</translation></message>
<message><source>The engine stopped, so the click selected the map's object. The next click starts it again.</source><translation>엔진이 멈춰 지도의 객체를 선택했습니다. 다음 클릭에서 엔진이 다시 시작됩니다.</translation></message>
<message><source>Without the engine, a click selects the map's object.</source><translation>엔진이 없으면 클릭은 지도의 객체를 선택합니다.</translation></message>
<message><source>Click a thing in the photo, or right-click the map's object. Then press the class.</source><translation>영상에서 대상을 클릭하거나 지도의 객체를 오른쪽 클릭한 다음, 클래스를 누르세요.</translation></message>
<message><source>Drag around an area, then press the class. A click still outlines.</source><translation>영역 둘레를 드래그한 다음 클래스를 누르세요. 클릭하면 그대로 윤곽선을 찾습니다.</translation></message>
<message><source>Click along the middle, set the width with the wheel, then press the class.</source><translation>중심선을 따라 클릭하고 휠로 폭을 정한 다음 클래스를 누르세요.</translation></message>
<message><source>Click both ends of one side and then the opposite side. Then press the class.</source><translation>한 변의 양 끝과 맞은편 변을 차례로 클릭한 다음 클래스를 누르세요.</translation></message>
<message><source>Click the corners, then press the class.</source><translation>꼭짓점을 클릭한 다음 클래스를 누르세요.</translation></message>
<message><source>The map cannot be read here.</source><translation>이곳의 지도를 읽을 수 없습니다.</translation></message>
<message><source>The selection holds no pixel that can be changed.</source><translation>선택 영역에 바꿀 수 있는 픽셀이 없습니다.</translation></message>
<message><source>{area}, now {classes}.</source><translation>{area}, 현재 {classes}.</translation></message>
<message><source>The other {area} of the old {name} go to its surroundings.</source><translation>기존 {name}의 나머지 {area}는 주변 클래스로 채워집니다.</translation></message>
<message><source>There is no old outline to replace.</source><translation>교체할 기존 윤곽선이 없습니다.</translation></message>
<message><source>{area} in finished items</source><translation>완료된 항목 {area}</translation></message>
<message><source>{area} in earlier fixes</source><translation>이전에 수정한 곳 {area}</translation></message>
<message><source>{area} outside the view</source><translation>화면 밖 {area}</translation></message>
<message><source>Includes {places}.</source><translation>{places}이(가) 포함됩니다.</translation></message>
<message><source>Width: {number} pixels</source><translation>폭: {number}픽셀</translation></message>
<message><source>Width: {number} m</source><translation>폭: {number} m</translation></message>
<message><source>SAM's outline, {place} of {count}</source><translation>SAM 윤곽선 {place}/{count}</translation></message>
<message><source>The map's object, {place} of {count}</source><translation>지도의 객체 {place}/{count}</translation></message>
<message><source>The box, {place} of {count}</source><translation>상자 {place}/{count}</translation></message>
<message><source>Outline {place} of {count}</source><translation>윤곽선 {place}/{count}</translation></message>
<message><source>Wrong, not fixed</source><translation>틀림(미수정)</translation></message>
<message><source>Previous</source><translation>이전</translation></message>
<message><source>Next</source><translation>다음</translation></message>
<message><source>Undo</source><translation>실행 취소</translation></message>
<message><source>Redo</source><translation>다시 실행</translation></message>
<message><source>Hold to hide</source><translation>잠시 숨김</translation></message>
<message><source>Zoom to item</source><translation>항목 확대</translation></message>
<message><source>Outline by a click</source><translation>클릭으로 윤곽선 찾기</translation></message>
<message><source>Lasso</source><translation>올가미</translation></message>
<message><source>Line with a width</source><translation>폭이 있는 선</translation></message>
<message><source>Rectangle</source><translation>직사각형</translation></message>
<message><source>Draw a shape</source><translation>도형 그리기</translation></message>
<message><source>Replace outline</source><translation>윤곽선 교체</translation></message>
<message><source>Only where the map says</source><translation>지도의 해당 클래스만</translation></message>
<message><source>Snap to the map</source><translation>지도에 스냅</translation></message>
<message><source>Remove the last corner</source><translation>마지막 꼭짓점 제거</translation></message>
<message><source>Deselect</source><translation>선택 해제</translation></message>
<message><source>Fix the spot</source><translation>지점 수정</translation></message>
<message><source>More like it</source><translation>비슷한 항목 보기</translation></message>
<message><source>Write a note</source><translation>메모 쓰기</translation></message>
<message><source>Smaller outline or proposal</source><translation>윤곽선 또는 제안 줄이기</translation></message>
<message><source>Larger outline or proposal</source><translation>윤곽선 또는 제안 늘리기</translation></message>
<message><source>Accept the proposal</source><translation>제안 수락</translation></message>
<message><source>Class {number:02}</source><translation>클래스 {number:02}</translation></message>
<message><source>The outlined patches would change. Right-click one to leave it out.</source><translation>윤곽선이 표시된 영역이 바뀝니다. 오른쪽 클릭하면 그 영역을 제외합니다.</translation></message>
<message><source>Propose less, or more that is less alike.</source><translation>더 적게 제안하거나, 덜 비슷한 곳까지 더 많이 제안합니다.</translation></message>
<message><source>Amount</source><translation>제안 범위</translation></message>
<message><source>Propose only what is more alike.</source><translation>더 비슷한 곳만 제안합니다.</translation></message>
<message><source>Also propose what is less alike.</source><translation>덜 비슷한 곳도 제안합니다.</translation></message>
<message><source>Relabel the outlined patches, as one step to undo.</source><translation>표시된 영역의 클래스를 바꿉니다. 한 번에 실행 취소할 수 있습니다.</translation></message>
<message><source>Change nothing, and propose less like this.</source><translation>아무것도 바꾸지 않고, 이런 곳은 앞으로 덜 제안합니다.</translation></message>
<message><source>Drop</source><translation>버리기</translation></message>
<message><source>Fix similar works at units, and not at audit points.</source><translation>비슷한 곳 수정은 검수 단위에서만 쓸 수 있고, 표본점에서는 쓸 수 없습니다.</translation></message>
<message><source>Press the class of the selection first.</source><translation>먼저 선택 영역의 클래스를 누르세요.</translation></message>
<message><source>Make a correction first. Fix similar then finds more like it.</source><translation>먼저 한 곳을 수정하세요. 그러면 비슷한 곳을 더 찾아 줍니다.</translation></message>
<message><source>Another reviewer has just worked here, so nothing was saved. Look again.</source><translation>다른 검수자가 방금 이곳을 작업하여 저장하지 않았습니다. 다시 확인하세요.</translation></message>
<message><source>Fixed: {changes}</source><translation>수정함: {changes}</translation></message>
<message><source>The proposal was dropped.</source><translation>제안을 버렸습니다.</translation></message>
<message><source>Looking for more…</source><translation>비슷한 곳을 찾는 중…</translation></message>
<message><source>The engine stopped, so there is no proposal. {key} tries again, and all other keys still work.</source><translation>엔진이 멈춰 제안이 없습니다. {key} 키로 다시 시도할 수 있고, 다른 키는 모두 그대로 작동합니다.</translation></message>
<message><source>Change {changes}?</source><translation>{changes}: 바꿀까요?</translation></message>
<message><source>Nothing else in view is alike enough. {key} proposes more.</source><translation>화면 안에 충분히 비슷한 곳이 없습니다. {key} 키로 더 많이 제안합니다.</translation></message>
<message><source>{area} of other classes</source><translation>그 밖의 클래스 {area}</translation></message>
<message><source>Reviewer</source><translation>검수자</translation></message>
<message><source>Your decisions are saved under this name.</source><translation>결정은 이 이름으로 저장됩니다.</translation></message>
<message><source>Your name</source><translation>내 이름</translation></message>
<message><source>Map a photo</source><translation>영상 분류하기</translation></message>
<message><source>Check a map</source><translation>지도 점검</translation></message>
<message><source>Your earlier fixes suggest {new} for {area} of {old}.</source><translation>이전 수정으로 보면 {old} {area}는 {new}일 가능성이 높습니다.</translation></message>
<message><source>The second opinion is {new} for {area} of {old}.</source><translation>다른 모델은 {old} {area}를 {new}(으)로 봅니다.</translation></message>
<message><source>The model suggests {new} for {area} of {old}.</source><translation>모델이 {old} {area}에 {new}을(를) 추천합니다.</translation></message>
<message><source>Edit the class</source><translation>클래스 편집</translation></message>
<message><source>The class's value in the map.</source><translation>지도에서 이 클래스의 값입니다.</translation></message>
<message><source>Name</source><translation>이름</translation></message>
<message><source>Code</source><translation>코드</translation></message>
<message><source>Colour</source><translation>색상</translation></message>
<message><source>{name} (code {code}): your next clicks are samples of this class.</source><translation>{name}(코드 {code}): 이제 클릭하는 곳이 이 클래스의 샘플이 됩니다.</translation></message>
<message><source>Edit or remove this class.</source><translation>이 클래스를 편집하거나 삭제합니다.</translation></message>
<message><source>It has few samples, or they do not predict each other well. Add some in other places.</source><translation>샘플이 적거나 샘플끼리 서로 잘 예측하지 못합니다. 다른 곳에 샘플을 추가하세요.</translation></message>
<message><source>It has enough samples for now. Add more where the map is wrong.</source><translation>지금은 샘플이 충분합니다. 지도가 틀린 곳에 더 추가하세요.</translation></message>
<message><source>Its number of samples.</source><translation>이 클래스의 샘플 수입니다.</translation></message>
<message><source>Name, code and colour…</source><translation>이름, 코드, 색상…</translation></message>
<message><source>{count}, needs more</source><translation>{count}개, 더 필요</translation></message>
<message><source>{count}, enough</source><translation>{count}개, 충분</translation></message>
<message><source>From a file…</source><translation>파일에서…</translation></message>
<message><source>From the style of {name}</source><translation>{name}의 스타일에서</translation></message>
<message><source>Build on the model {name}</source><translation>모델 {name}을(를) 바탕으로</translation></message>
<message><source>Build on the starter model</source><translation>기본 제공 모델을 바탕으로</translation></message>
<message><source>Build on another model…</source><translation>다른 모델을 바탕으로…</translation></message>
<message><source>Stop building on {name}</source><translation>{name}을(를) 바탕으로 쓰지 않기</translation></message>
<message><source>Legends (*.csv *.qml *.clr *.txt *.json *.xml *.dbf)</source><translation>범례 (*.csv *.qml *.clr *.txt *.json *.xml *.dbf)</translation></message>
<message><source>Take the classes from</source><translation>클래스를 가져올 파일</translation></message>
<message><source>The model to build on</source><translation>바탕으로 삼을 모델</translation></message>
<message><source>There is no other place to offer. Click where the map is wrong.</source><translation>더 제안할 곳이 없습니다. 지도가 틀린 곳을 클릭하세요.</translation></message>
<message><source>{name} is removed, with its samples.</source><translation>{name} 클래스와 그 샘플을 삭제했습니다.</translation></message>
<message><source>Add a class first, and then click on it in the photo.</source><translation>먼저 클래스를 추가한 다음 영상에서 그 클래스를 클릭하세요.</translation></message>
<message><source>That is outside the photo, so no sample was made.</source><translation>영상 바깥이어서 샘플을 만들지 않았습니다.</translation></message>
<message><source>The sample there was {old}, and is now {new}.</source><translation>그곳의 샘플을 {old}에서 {new}(으)로 바꿨습니다.</translation></message>
<message><source>Save elsewhere…</source><translation>다른 곳에 저장…</translation></message>
<message><source>Your samples are now in {path}.</source><translation>이제 샘플은 {path}에 있습니다.</translation></message>
<message><source>Save the samples into</source><translation>샘플을 저장할 폴더</translation></message>
<message><source>Type the name of each of your classes, or take them from a file, a layer's style or a model.</source><translation>클래스 이름을 하나씩 입력하거나 파일, 레이어 스타일 또는 모델에서 가져오세요.</translation></message>
<message><source>Press the key of the class under the crosshair. {next} offers another place, and {escape} none.</source><translation>십자선 아래에 있는 클래스의 키를 누르세요. {next} 키는 다른 곳을 제안하고 {escape} 키는 취소합니다.</translation></message>
<message><source>Click or scribble on {name} in the photo. The map appears once two classes have samples.</source><translation>영상에서 {name}을(를) 클릭하거나 선을 그으세요. 두 클래스에 샘플이 생기면 지도가 나타납니다.</translation></message>
<message><source>Click or scribble on {name} where the map misses it. A right click deletes a sample.</source><translation>지도가 {name}을(를) 놓친 곳을 클릭하거나 선을 그으세요. 오른쪽 클릭은 샘플을 삭제합니다.</translation></message>
<message><source>Preparing the photo</source><translation>영상 준비 중</translation></message>
<message><source>This far out, only a part of the view is mapped. Zoom in, or click elsewhere.</source><translation>이 축척에서는 화면의 일부만 분류합니다. 확대하거나 다른 곳을 클릭하세요.</translation></message>
<message><source>Teaching and its map use pixels of {used} m, and not the {asked} m that you chose.</source><translation>가르치기와 그 지도는 선택한 {asked} m가 아닌 {used} m 픽셀을 사용합니다.</translation></message>
<message><source>The ringed samples of {names} lie where the photo has no data, so they teach nothing.</source><translation>동그라미로 표시한 {names} 샘플은 영상에 자료가 없는 곳에 있어 학습에 쓰이지 않습니다.</translation></message>
<message><source>The ringed samples of {names} contradict each other where they meet. Right-click the wrong one.</source><translation>동그라미로 표시한 {names} 샘플이 만나는 곳에서 서로 모순됩니다. 틀린 샘플을 오른쪽 클릭하세요.</translation></message>
<message><source>Type a name and press Enter.</source><translation>이름을 입력하고 Enter를 누르세요.</translation></message>
<message><source>Add a class</source><translation>클래스 추가</translation></message>
<message><source>Take classes</source><translation>클래스 가져오기</translation></message>
<message><source>Take classes from a file, a layer's style or a model.</source><translation>파일, 레이어 스타일 또는 모델에서 클래스를 가져옵니다.</translation></message>
<message><source>Go to where a sample would help most.</source><translation>샘플이 가장 도움이 될 곳으로 이동합니다.</translation></message>
<message><source>Where next?</source><translation>다음 위치</translation></message>
<message><source>Take back your last change.</source><translation>마지막 변경을 취소합니다.</translation></message>
<message><source>Make the change again ({key}).</source><translation>취소한 변경을 다시 실행합니다({key}).</translation></message>
<message><source>Map everything and review</source><translation>전체 분류 후 검수</translation></message>
<message><source>Save the model, map all the photos with it, and open the result.</source><translation>모델을 저장하고 그 모델로 모든 영상을 분류한 다음 결과를 엽니다.</translation></message>
<message><source>Your samples are saved, and you can go on later.</source><translation>샘플은 저장되어 있으며 나중에 이어서 할 수 있습니다.</translation></message>
<message><source>Teach your legend</source><translation>내 범례 가르치기</translation></message>
<message><source>How many points to add in all.</source><translation>추가할 표본점의 총수입니다.</translation></message>
<message><source>The undecided sheets</source><translation>판단이 보류된 도엽</translation></message>
<message><source>Where the points are drawn.</source><translation>표본점을 추출할 곳입니다.</translation></message>
<message><source>About {count} more points should decide the whole map.</source><translation>표본점을 약 {count}개 추가하면 지도 전체를 판정할 수 있을 것입니다.</translation></message>
<message><source>About {count} more points should decide {sheets} of the undecided sheets.</source><translation>표본점을 약 {count}개 추가하면 판단이 보류된 도엽 중 {sheets}매를 판정할 수 있을 것입니다.</translation></message>
<message><source>{count} point(s) are still unanswered. Answer them before you add more.</source><translation>아직 답하지 않은 표본점이 {count}개 있습니다. 더 추가하기 전에 먼저 답하세요.</translation></message>
<message><source>Unsure answers keep the result open. Settle them before you add more points.</source><translation>‘모름’ 응답 때문에 결과가 정해지지 않습니다. 표본점을 추가하기 전에 먼저 처리하세요.</translation></message>
<message><source>The accuracy is too near the target to be decided at a sane cost. Correct the map further.</source><translation>정확도가 목표에 너무 가까워 합리적인 비용으로는 판정할 수 없습니다. 지도를 더 수정하세요.</translation></message>
<message><source>This queue has no audit yet.</source><translation>이 대기열에는 아직 표본 검사가 없습니다.</translation></message>
<message><source>The audit needs no more points.</source><translation>표본점이 더 필요하지 않습니다.</translation></message>
<message><source>The target is {target}, as set on the Progress tab. Added points cannot be taken back.</source><translation>목표는 진행 상황 탭에서 설정한 {target}입니다. 추가한 표본점은 취소할 수 없습니다.</translation></message>
<message><source>Adding audit points</source><translation>표본점 추가 중</translation></message>
<message><source>Judging the sheets</source><translation>도엽 판정 중</translation></message>
<message><source>{added} point(s) were added. The audit now has {points}.</source><translation>표본점 {added}개를 추가했습니다. 이제 표본점은 {points}개입니다.</translation></message>
<message><source>Sheets: {passed} pass, {failed} fail, {undecided} undecided, {none} without a verdict.</source><translation>도엽: 합격 {passed}매, 불합격 {failed}매, 판단 보류 {undecided}매, 판정 없음 {none}매.</translation></message>
<message><source>Take it back</source><translation>변경 취소</translation></message>
<message><source>Reverse the chosen change. Later decisions stay.</source><translation>선택한 변경을 되돌립니다. 그 뒤의 결정은 유지됩니다.</translation></message>
<message><source>Each of these units holds one of your audit points. Answer those first.</source><translation>이 검수 단위마다 본인의 표본점이 들어 있습니다. 표본점에 먼저 답하세요.</translation></message>
<message><source>Unit {number} of {count} that {name} called correct.</source><translation>{name} 님이 ‘맞음’으로 판정한 검수 단위 {count}개 중 {number}번째입니다.</translation></message>
<message><source>Taken back: {change}</source><translation>취소함: {change}</translation></message>
<message><source>Units and audit points</source><translation>검수 단위와 표본점</translation></message>
<message><source>Units</source><translation>검수 단위</translation></message>
<message><source>Audit points</source><translation>표본점 수</translation></message>
<message><source>Anyone</source><translation>누구든</translation></message>
<message><source>Whose open items move.</source><translation>누구의 남은 항목을 넘길지 정합니다.</translation></message>
<message><source>Which kind of item to move.</source><translation>넘길 항목의 종류입니다.</translation></message>
<message><source>How much of those open items moves.</source><translation>남은 항목 중 넘길 비율입니다.</translation></message>
<message><source>Reassign</source><translation>재배정</translation></message>
<message><source>Choose who gets the items.</source><translation>항목을 받을 사람을 선택하세요.</translation></message>
<message><source>All their units</source><translation>모든 검수 단위</translation></message>
<message><source>Those called correct</source><translation>‘맞음’으로 판정한 것</translation></message>
<message><source>Those under a concern</source><translation>확인이 필요한 것</translation></message>
<message><source>Their audit answers</source><translation>표본점 응답</translation></message>
<message><source>Stay on the map</source><translation>지도에 남김</translation></message>
<message><source>Leave the map</source><translation>지도에서 뺌</translation></message>
<message><source>Whose decided items to open again.</source><translation>누가 결정한 항목을 다시 열지 정합니다.</translation></message>
<message><source>Which of their items to open again.</source><translation>그 사람의 항목 중 다시 열 것입니다.</translation></message>
<message><source>Whether the corrections of reopened units stay on the map.</source><translation>다시 연 검수 단위의 수정을 지도에 남길지 정합니다.</translation></message>
<message><source>They stay whose they are</source><translation>담당자 유지</translation></message>
<message><source>Reopen</source><translation>다시 열기</translation></message>
<message><source>Open again: {items}.</source><translation>다시 열 항목: {items}.</translation></message>
<message><source>{count} correction(s) will leave the map.</source><translation>수정 {count}건이 지도에서 빠집니다.</translation></message>
<message><source>Nothing is deleted. You can take this back under Changes.</source><translation>아무것도 삭제되지 않습니다. 변경 내역에서 취소할 수 있습니다.</translation></message>
<message><source>{name} gets {items}.</source><translation>{name} 님에게 배정: {items}.</translation></message>
<message><source>Only the items on this sheet.</source><translation>이 도엽의 항목만 대상으로 합니다.</translation></message>
<message><source>Choose or type a name, or several with commas between them.</source><translation>이름을 선택하거나 입력하세요. 여러 명이면 쉼표로 구분합니다.</translation></message>
<message><source>Allow names that are new to this review.</source><translation>이 검수에 처음 나오는 이름을 허용합니다.</translation></message>
<message><source>A warning sign marks work that is worth a second look.</source><translation>경고 표시는 다시 살펴볼 만한 작업을 뜻합니다.</translation></message>
<message><source>Done</source><translation>완료</translation></message>
<message><source>The share of the units and audit points that is decided.</source><translation>검수 단위와 표본점 중 결정이 끝난 비율입니다.</translation></message>
<message><source>Pace</source><translation>속도</translation></message>
<message><source>The median time for a unit, in seconds.</source><translation>검수 단위 하나에 걸린 시간의 중앙값(초)입니다.</translation></message>
<message><source>Errors</source><translation>오류</translation></message>
<message><source>The units in which an error was found, and in which one was expected.</source><translation>오류가 발견된 검수 단위 수와 오류가 예상된 검수 단위 수입니다.</translation></message>
<message><source>The audit points that contradict “Correct”, of all those in such units.</source><translation>‘맞음’으로 판정한 검수 단위의 표본점 중 그 판정과 어긋난 것의 수입니다.</translation></message>
<message><source>{number} s</source><translation>{number}초</translation></message>
<message><source>Show a unit</source><translation>단위 보기</translation></message>
<message><source>Go to the next of these units, the likeliest to be wrong first.</source><translation>이 검수 단위 중 다음 것으로 갑니다. 틀렸을 가능성이 높은 것부터 보여 줍니다.</translation></message>
<message><source>Reopen…</source><translation>다시 열기…</translation></message>
<message><source>Have these units reviewed again.</source><translation>이 검수 단위를 다시 검수하게 합니다.</translation></message>
<message><source>It is fine</source><translation>문제없음</translation></message>
<message><source>You have checked these units. They count as reviewed again.</source><translation>이 검수 단위를 확인했습니다. 다시 검수한 것으로 집계합니다.</translation></message>
<message><source>Nothing is decided yet.</source><translation>아직 결정한 것이 없습니다.</translation></message>
<message><source>The previous item to settle.</source><translation>처리할 이전 항목입니다.</translation></message>
<message><source>The next item to settle.</source><translation>처리할 다음 항목입니다.</translation></message>
<message><source>Show it</source><translation>보기</translation></message>
<message><source>Go to this item on the map.</source><translation>지도에서 이 항목으로 갑니다.</translation></message>
<message><source>The unit is right as the map now shows it.</source><translation>이 검수 단위는 지금 지도에 표시된 대로 맞습니다.</translation></message>
<message><source>Leave it</source><translation>그대로 두기</translation></message>
<message><source>Nobody can tell. It stays as it is, and leaves this list.</source><translation>아무도 판단할 수 없습니다. 그대로 두고 이 목록에서 뺍니다.</translation></message>
<message><source>Class…</source><translation>클래스…</translation></message>
<message><source>The class of the whole unit, or the class that you see at the point.</source><translation>검수 단위 전체의 클래스, 또는 표본점에서 보이는 클래스입니다.</translation></message>
<message><source>Your reason (optional)</source><translation>사유(선택 사항)</translation></message>
<message><source>{number} of {count}: {reason}</source><translation>{number}/{count}: {reason}</translation></message>
<message><source>Nothing to settle.</source><translation>처리할 항목이 없습니다.</translation></message>
<message><source>One of your unanswered audit points lies here. If you look first, your answer will not be blind.</source><translation>아직 답하지 않은 본인의 표본점이 여기에 있습니다. 먼저 보면 블라인드 응답이 아니게 됩니다.</translation></message>
<message><source>Show it anyway</source><translation>그래도 보기</translation></message>
<message><source>“{note}”</source><translation>“{note}”</translation></message>
<message><source>This decision holds. What contradicts it is set aside, and can be brought back.</source><translation>이 결정을 채택합니다. 어긋나는 결정은 제외되며 나중에 되살릴 수 있습니다.</translation></message>
<message><source>Keep</source><translation>채택</translation></message>
<message><source>People</source><translation>사람</translation></message>
<message><source>Each person's progress, pace and errors found.</source><translation>사람별 진행률, 속도, 발견한 오류입니다.</translation></message>
<message><source>Sheets</source><translation>도엽</translation></message>
<message><source>The same figures for each sheet.</source><translation>같은 수치를 도엽별로 보여 줍니다.</translation></message>
<message><source>To settle</source><translation>미결</translation></message>
<message><source>Conflicts, unsure items and errors that are not fixed, with their notes.</source><translation>의견 충돌, ‘모름’ 항목, 고치지 않은 오류를 메모와 함께 보여 줍니다.</translation></message>
<message><source>What the leads have reassigned, reopened and settled.</source><translation>팀장이 재배정하거나 다시 열거나 처리한 내역입니다.</translation></message>
<message><source>Show only this person's figures, items and changes.</source><translation>이 사람의 수치, 항목, 변경만 보여 줍니다.</translation></message>
<message><source>Reassign…</source><translation>재배정…</translation></message>
<message><source>Move open items to other people.</source><translation>남은 항목을 다른 사람에게 넘깁니다.</translation></message>
<message><source>Have someone's decided items reviewed again. Nothing is deleted.</source><translation>누군가 결정한 항목을 다시 검수하게 합니다. 아무것도 삭제되지 않습니다.</translation></message>
<message><source>Add audit points…</source><translation>표본점 추가…</translation></message>
<message><source>Draw more points, for the whole map or the undecided sheets.</source><translation>지도 전체 또는 판단이 보류된 도엽에서 표본점을 더 추출합니다.</translation></message>
<message><source>Show the verdicts</source><translation>판정 보기</translation></message>
<message><source>Add a layer of the sheets, coloured by pass, fail or undecided.</source><translation>도엽을 합격, 불합격, 판단 보류에 따라 색칠한 레이어를 추가합니다.</translation></message>
<message><source>To settle ({count})</source><translation>미결({count})</translation></message>
<message><source>Units decided: {units_done} of {units}.</source><translation>결정한 검수 단위: {units}개 중 {units_done}개.</translation></message>
<message><source>Audit points answered: {points_done} of {points}.</source><translation>답한 표본점: {points}개 중 {points_done}개.</translation></message>
<message><source>Pace: {items_per_hour} items an hour.</source><translation>속도: 시간당 {items_per_hour}개 항목.</translation></message>
<message><source>Errors found in {errors_found} of {reviewed} units.</source><translation>검수 단위 {reviewed}개 중 {errors_found}개에서 오류를 발견했습니다.</translation></message>
<message><source>Errors found in {errors_found} of {reviewed} units, and expected in {errors_expected}.</source><translation>검수 단위 {reviewed}개 중 {errors_found}개에서 오류를 발견했으며, 예상은 {errors_expected}개였습니다.</translation></message>
<message><source>Audit points that contradict “Correct”: {contradictions} of {points_in_correct}.</source><translation>‘맞음’과 어긋난 표본점: {points_in_correct}개 중 {contradictions}개.</translation></message>
<message><source>Pass against the target of {target}.</source><translation>목표 {target} 대비 합격입니다.</translation></message>
<message><source>Fail against the target of {target}.</source><translation>목표 {target} 대비 불합격입니다.</translation></message>
<message><source>Undecided against the target of {target}.</source><translation>목표 {target} 대비 판단 보류입니다.</translation></message>
<message><source>Reviewers disagree</source><translation>검수자 간 의견 충돌</translation></message>
<message><source>A correction overlaps earlier work</source><translation>이전 작업과 겹치는 수정</translation></message>
<message><source>Wrong, and not fixed</source><translation>틀렸으나 고치지 않음</translation></message>
<message><source>saw {name}</source><translation>{name}(으)로 판독</translation></message>
<message><source>corrected to {name}</source><translation>{name}(으)로 수정</translation></message>
<message><source>{count} unit(s)</source><translation>검수 단위 {count}개</translation></message>
<message><source>{count} audit point(s)</source><translation>표본점 {count}개</translation></message>
<message><source>{lead} moved {items} of {name}.</source><translation>{lead} 님이 {name} 님의 항목을 재배정했습니다({items}).</translation></message>
<message><source>{lead} moved {items}.</source><translation>{lead} 님이 항목을 재배정했습니다({items}).</translation></message>
<message><source>{lead} reopened {items} of {name}.</source><translation>{lead} 님이 {name} 님의 항목을 다시 열었습니다({items}).</translation></message>
<message><source>{lead} settled audit point {number}.</source><translation>{lead} 님이 {number}번 표본점을 처리했습니다.</translation></message>
<message><source>{lead} settled rank {number}.</source><translation>{lead} 님이 {number}순위 항목을 처리했습니다.</translation></message>
<message><source>{lead} found {items} of {name} sound.</source><translation>{lead} 님이 {name} 님의 작업에 문제가 없음을 확인했습니다({items}).</translation></message>
<message><source>{lead} settled an overlap.</source><translation>{lead} 님이 겹치는 작업을 처리했습니다.</translation></message>
<message><source>{count} correction(s) left the map.</source><translation>수정 {count}건이 지도에서 빠졌습니다.</translation></message>
<message><source>{name} got {count}.</source><translation>{name} 님이 {count}개를 받았습니다.</translation></message>
<message><source>Click a thing in the photo to outline it, or right-click the map's object. Shift adds, Alt or Ctrl takes away, and a box narrows.</source><translation>영상에서 대상을 클릭해 윤곽선을 찾거나, 지도의 객체를 오른쪽 클릭하세요. Shift는 더하고, Alt나 Ctrl은 빼며, 상자는 범위를 좁힙니다.</translation></message>
<message><source>Drag around an area.</source><translation>영역 둘레를 드래그합니다.</translation></message>
<message><source>Click along a road or a creek. The wheel sets the width.</source><translation>도로나 하천을 따라 클릭합니다. 폭은 마우스 휠로 정합니다.</translation></message>
<message><source>Draw a rectangle at any angle with three clicks.</source><translation>세 번 클릭하여 원하는 각도의 직사각형을 그립니다.</translation></message>
<message><source>Click the corners of an area.</source><translation>영역의 꼭짓점을 클릭합니다.</translation></message>
<message><source>Give the rest of the map's old object to its surroundings.</source><translation>지도에 있던 기존 객체의 나머지를 주변 클래스로 채웁니다.</translation></message>
<message><source>Change only the class under the click. It stays on until you turn it off.</source><translation>클릭한 곳의 클래스만 바꿉니다. 끌 때까지 계속 켜져 있습니다.</translation></message>
<message><source>Snap to the map's borders and to earlier corrections.</source><translation>지도의 경계와 이전 수정에 스냅합니다.</translation></message>
<message><source>Limit the next correction to one class of the map.</source><translation>다음 수정을 지도의 한 클래스에만 적용합니다.</translation></message>
<message><source>Relabel only {name}</source><translation>{name}만 변경</translation></message>
<message><source>Relabel only the clicked class</source><translation>클릭한 클래스만 변경</translation></message>
<message><source>Relabel every class</source><translation>모든 클래스 변경</translation></message>
<message><source>This sheet has no uncertainty raster.</source><translation>이 도엽에는 불확실성 래스터가 없습니다.</translation></message>
<message><source>Model folder (empty for the starter model)</source><translation>모델 폴더(비워 두면 기본 제공 모델)</translation></message>
<message><source>MC-dropout passes</source><translation>MC 드롭아웃 반복 횟수</translation></message>
<message><source>Bands</source><translation>밴드</translation></message>
<message><source>Value of full brightness</source><translation>최대 밝기 값</translation></message>
<message><source>Alpha band</source><translation>알파 밴드</translation></message>
<message><source>Resolution in metres, or native</source><translation>해상도(미터 또는 native)</translation></message>
<message><source>Extent</source><translation>범위</translation></message>
<message><source>Mask layer</source><translation>마스크 레이어</translation></message>
<message><source>Uncertainty measures</source><translation>불확실성 척도</translation></message>
<message><source>Background threshold</source><translation>배경 임계값</translation></message>
<message><source>Window size</source><translation>윈도 크기</translation></message>
<message><source>Window overlap</source><translation>윈도 중첩</translation></message>
<message><source>Batch size</source><translation>배치 크기</translation></message>
<message><source>Precision</source><translation>연산 정밀도</translation></message>
<message><source>Replace existing outputs</source><translation>기존 산출물 덮어쓰기</translation></message>
<message><source>Review unit</source><translation>검수 단위</translation></message>
<message><source>Tile size</source><translation>타일 크기</translation></message>
<message><source>Ranking policy</source><translation>순위 결정 방식</translation></message>
<message><source>Measure of the paper policy</source><translation>paper 방식의 척도</translation></message>
<message><source>Statistic of the paper policy</source><translation>paper 방식의 통계량</translation></message>
<message><source>Fixed cost of a unit</source><translation>검수 단위당 고정 작업량</translation></message>
<message><source>Smallest polygon, in pixels</source><translation>폴리곤 최소 크기(픽셀)</translation></message>
<message><source>Longest polygon, in pixels</source><translation>폴리곤 최대 길이(픽셀)</translation></message>
<message><source>Your own polygons as units</source><translation>검수 단위로 쓸 사용자 폴리곤</translation></message>
<message><source>Class weights</source><translation>클래스 가중치</translation></message>
<message><source>Scope of the audit</source><translation>표본 검사 대상</translation></message>
<message><source>Reviewers</source><translation>검수자</translation></message>
<message><source>Random seed</source><translation>랜덤 시드</translation></message>
<message><source>Write polygons</source><translation>폴리곤 저장</translation></message>
<message><source>Minimum mapping unit (m²)</source><translation>최소 지도화 단위(m²)</translation></message>
<message><source>Smoothing (m)</source><translation>평활화(m)</translation></message>
<message><source>Export a training dataset</source><translation>학습 데이터셋 내보내기</translation></message>
<message><source>Target overall accuracy</source><translation>목표 전체 정확도</translation></message>
<message><source>Wanted half-width of the interval</source><translation>원하는 신뢰구간 반폭</translation></message>
<message><source>Share of the effort to spend</source><translation>투입할 작업량 비율</translation></message>
<message><source>Pattern of sheet and region in file names</source><translation>파일 이름의 도엽 및 권역 패턴</translation></message>
<message><source>Side of a sheet (m)</source><translation>도엽 한 변의 길이(m)</translation></message>
<message><source>Side of a region (m)</source><translation>권역 한 변의 길이(m)</translation></message>
<message><source>Polygons as labels</source><translation>라벨로 쓸 폴리곤</translation></message>
<message><source>Class field of the polygons</source><translation>폴리곤의 클래스 필드</translation></message>
<message><source>Pixels in no polygon</source><translation>폴리곤 밖의 픽셀</translation></message>
<message><source>Share of sheets for the test</source><translation>테스트용 도엽 비율</translation></message>
<message><source>Share of sheets for validation</source><translation>검증용 도엽 비율</translation></message>
<message><source>Drop unfit tiles</source><translation>부적합 타일 제외</translation></message>
<message><source>Largest black border</source><translation>검은 테두리 최대 비율</translation></message>
<message><source>Largest unlabelled share</source><translation>라벨 없는 영역 최대 비율</translation></message>
<message><source>Least contrast</source><translation>최소 대비</translation></message>
<message><source>Largest similarity of two tiles</source><translation>타일 간 최대 유사도</translation></message>
<message><source>Architecture</source><translation>아키텍처</translation></message>
<message><source>Backbone</source><translation>백본</translation></message>
<message><source>Revision of the backbone</source><translation>백본 리비전</translation></message>
<message><source>Start from published weights</source><translation>공개된 가중치에서 시작</translation></message>
<message><source>Model folder to fine-tune</source><translation>미세 조정할 모델 폴더</translation></message>
<message><source>Encoder stages</source><translation>인코더 단계 수</translation></message>
<message><source>Decoder widths</source><translation>디코더 너비</translation></message>
<message><source>Epochs</source><translation>에포크 수</translation></message>
<message><source>Crop size</source><translation>크롭 크기</translation></message>
<message><source>Learning rate</source><translation>학습률</translation></message>
<message><source>Weight decay</source><translation>가중치 감쇠</translation></message>
<message><source>Scale jitter</source><translation>배율 무작위 변형</translation></message>
<message><source>Colour jitter</source><translation>색상 무작위 변형</translation></message>
<message><source>Class balance</source><translation>클래스 균형</translation></message>
<message><source>Weight averaging</source><translation>가중치 평균화</translation></message>
<message><source>Labels that class weights are counted on</source><translation>클래스 가중치 계산에 쓸 라벨</translation></message>
<message><source>Gradient checkpointing</source><translation>그래디언트 체크포인팅</translation></message>
<message><source>Store 16-bit weights</source><translation>가중치를 16비트로 저장</translation></message>
<message><source>Partition</source><translation>파티션</translation></message>
<message><source>Fit the temperature again</source><translation>온도 다시 추정</translation></message>
<message><source>Width of a boundary, in pixels</source><translation>경계 너비(픽셀)</translation></message>
<message><source>Distance from training sheets (km)</source><translation>학습 도엽과의 거리(km)</translation></message>
<message><source>Bootstrap replicates</source><translation>부트스트랩 반복 횟수</translation></message>
<message><source>Class rasters that have moved</source><translation>위치가 바뀐 클래스 래스터</translation></message>
<message><source>Reference labels</source><translation>참조 라벨</translation></message>
<message><source>Uncertainty rasters</source><translation>불확실성 래스터</translation></message>
<message><source>Orthophotos</source><translation>정사영상</translation></message>
<message><source>Legend</source><translation>범례</translation></message>
<message><source>Average flipped views</source><translation>뒤집은 영상과 평균</translation></message>
<message><source>Score the ensemble too</source><translation>앙상블도 평가</translation></message>
<message><source>Class field of a polygon map</source><translation>폴리곤 지도의 클래스 필드</translation></message>
<message><source>Probability rasters</source><translation>확률 래스터</translation></message>
<message><source>Table from the map's legend to the model's</source><translation>지도 범례와 모델 범례의 대응표</translation></message>
<message><source>Share of units misjudged</source><translation>잘못 판정하는 검수 단위의 비율</translation></message>
<message><source>Review in active-learning order</source><translation>능동 학습 순서로 검수</translation></message>
<message><source>Dropout rate</source><translation>드롭아웃 비율</translation></message>
<message><source>Text encoding</source><translation>텍스트 인코딩</translation></message>
<message><source>Values that mean no data</source><translation>자료 없음을 뜻하는 값</translation></message>
<message><source>Band with the classes</source><translation>클래스가 든 밴드</translation></message>
<message><source>Confidence rasters</source><translation>신뢰도 래스터</translation></message>
<message><source>Band with the confidence</source><translation>신뢰도가 든 밴드</translation></message>
<message><source>Values of the photo that mean no data</source><translation>영상에서 데이터 없음을 뜻하는 값</translation></message>
<message><source>Unmarked border of the photo</source><translation>표시되지 않은 영상 가장자리</translation></message>
<message><source>Earlier queue to carry decisions from</source><translation>판정을 가져올 이전 대기열</translation></message>
<message><source>Keys and clicks to simulate</source><translation>모의할 키 입력과 클릭 수</translation></message>
<message><source>System</source><translation>시스템</translation></message>
<message><source>Leave SAM out</source><translation>SAM 제외</translation></message>
<message><source>More models of the hub</source><translation>허브의 추가 모델</translation></message>
<message><source>Package mirror</source><translation>패키지 미러</translation></message>
<message><source>Conda channel for Python</source><translation>Python용 conda 채널</translation></message>
<message><source>Outline with SAM if it is installed</source><translation>SAM이 설치되어 있으면 윤곽 추출에 사용</translation></message>
<message><source>Also simulate suggestions and Fix similar</source><translation>추천과 비슷한 곳 수정도 시뮬레이션</translation></message>
<message><source>Classes with right angles</source><translation>직각화하는 클래스</translation></message>
<message><source>Format of the polygons</source><translation>폴리곤의 형식</translation></message>
<message><source>Cut the polygons at the sheets' edges</source><translation>도엽 경계에서 폴리곤 자르기</translation></message>
<message><source>Accuracy that class targets apply to</source><translation>클래스별 목표를 적용할 정확도</translation></message>
<message><source>Points to add</source><translation>추가할 표본점 수</translation></message>
<message><source>Only the undecided sheets</source><translation>판단이 보류된 도엽만</translation></message>
<message><source>Smallest change, in pixels</source><translation>최소 변화 크기(픽셀)</translation></message>
<message><source>Ground between the polygons</source><translation>폴리곤 사이의 빈 곳</translation></message>
<message><source>Language of the report</source><translation>보고서 언어</translation></message>
<message><source>Audit points for each sheet</source><translation>도엽당 표본점 수</translation></message>
<message><source>Strata of the audit</source><translation>표본 검사의 층</translation></message>
<message><source>How the units are divided</source><translation>검수 단위를 나누는 방법</translation></message>
<message><source>Auditors</source><translation>표본 검사자</translation></message>
<message><source>Take back the latest such change</source><translation>가장 최근의 변경 취소</translation></message>
<message><source>Give the items to</source><translation>항목을 받을 사람</translation></message>
<message><source>Only these sheets</source><translation>다음 도엽만</translation></message>
<message><source>Kind of item</source><translation>항목의 종류</translation></message>
<message><source>Share of the items</source><translation>항목의 비율</translation></message>
<message><source>Number of items</source><translation>항목 수</translation></message>
<message><source>Allow new names</source><translation>새 이름 허용</translation></message>
<message><source>What to reopen</source><translation>다시 열 대상</translation></message>
<message><source>Corrections of reopened units</source><translation>다시 연 검수 단위의 수정</translation></message>
<message><source>CPU</source><translation>CPU</translation></message>
<message><source>CUDA</source><translation>CUDA</translation></message>
<message><source>Whatever the default package index has</source><translation>기본 패키지 인덱스가 제공하는 빌드</translation></message>
<message><source>“{label}” switched off</source><translation>“{label}” 끄기</translation></message>
<message><source>Segment Orthophoto…</source><translation>정사영상 분류…</translation></message>
<message><source>Build Review Queue…</source><translation>검수 대기열 만들기…</translation></message>
<message><source>Check a Map…</source><translation>지도 점검…</translation></message>
<message><source>Apply Corrections…</source><translation>수정 사항 적용…</translation></message>
<message><source>Accuracy Report…</source><translation>정확도 보고서…</translation></message>
<message><source>Style Selected Layers</source><translation>선택한 레이어에 스타일 적용</translation></message>
<message><source>Open Sample Processing Model…</source><translation>예제 공간 처리 모델 열기…</translation></message>
<message><source>Set Up Engine…</source><translation>엔진 설치…</translation></message>
<message><source>The sample model cannot be saved as {path}: {cause}</source><translation>예제 모델을 {path}(으)로 저장할 수 없습니다: {cause}</translation></message>
<message><source>The sample is under Models in the Processing Toolbox. Right-click it there to edit it.</source><translation>예제 모델은 공간 처리 툴박스의 모델 아래에 있습니다. 편집하려면 거기에서 오른쪽 클릭하세요.</translation></message>
<message><source>Select a layer that MapTriage wrote.</source><translation>MapTriage가 만든 레이어를 선택하세요.</translation></message>
<message><source>MapTriage Engine</source><translation>MapTriage 엔진</translation></message>
<message><source>Download it</source><translation>다운로드</translation></message>
<message><source>Install it from an offline bundle</source><translation>오프라인 번들에서 설치</translation></message>
<message><source>Install it from a folder of wheels, without internet</source><translation>인터넷 없이 wheel 폴더에서 설치</translation></message>
<message><source>Where the engine comes from.</source><translation>엔진을 어디서 가져올지 정합니다.</translation></message>
<message><source>CUDA needs an NVIDIA GPU and its driver.</source><translation>CUDA에는 NVIDIA 그래픽 카드와 드라이버가 필요합니다.</translation></message>
<message><source>A Python 3.11 or newer, or the folder of its environment.</source><translation>Python 3.11 이상 또는 그 환경의 폴더입니다.</translation></message>
<message><source>A folder that pip download has filled.</source><translation>pip download 명령으로 채운 폴더입니다.</translation></message>
<message><source>One file that holds a Python, the packages and the models.</source><translation>Python과 패키지, 모델이 든 파일 하나입니다.</translation></message>
<message><source>The address of your office's package index, as for pip's --index-url.</source><translation>기관의 패키지 인덱스 주소입니다. pip의 --index-url과 같습니다.</translation></message>
<message><source>The index that pip uses</source><translation>pip가 쓰는 인덱스</translation></message>
<message><source>conda-forge, or the address of your office's mirror of it.</source><translation>conda-forge 또는 기관의 conda-forge 미러 주소입니다.</translation></message>
<message><source>Not needed if QGIS or this computer has Python 3.11</source><translation>QGIS나 이 컴퓨터에 Python 3.11 이상이 있으면 필요 없음</translation></message>
<message><source>Log</source><translation>로그</translation></message>
<message><source>The present engine stays until the new one has passed its self-test.</source><translation>새 엔진이 자체 테스트를 통과할 때까지 현재 엔진이 유지됩니다.</translation></message>
<message><source>Delete the engine and its downloads. Reviews stay.</source><translation>엔진과 다운로드한 파일을 삭제합니다. 검수 자료는 유지됩니다.</translation></message>
<message><source>Copy diagnostics</source><translation>진단 정보 복사</translation></message>
<message><source>Test the engine, and copy the versions and the device.</source><translation>엔진을 테스트하고 버전과 장치 정보를 복사합니다.</translation></message>
<message><source>Make a bundle…</source><translation>번들 만들기…</translation></message>
<message><source>Make one file that installs the engine on computers with no network. It needs the engine here.</source><translation>네트워크가 없는 컴퓨터에 엔진을 설치할 파일 하나를 만듭니다. 이 컴퓨터에 엔진이 있어야 합니다.</translation></message>
<message><source>Mapping a photo and exporting a review need the engine. It runs in a Python of its own, so QGIS's is not changed. Reviewing a queue works without it.</source><translation>영상을 분류하고 검수 결과를 내보내려면 엔진이 필요합니다. 엔진은 별도의 Python에서 실행되므로 QGIS의 Python은 바뀌지 않습니다. 대기열 검수는 엔진 없이도 할 수 있습니다.</translation></message>
<message><source>A set-up that is under way goes on.</source><translation>진행 중인 설치는 계속됩니다.</translation></message>
<message><source>Any that is installed, or QGIS's own</source><translation>설치된 Python 또는 QGIS의 Python</translation></message>
<message><source>The engine's Python is {path}</source><translation>엔진의 Python: {path}</translation></message>
<message><source>The engine is not set up yet.</source><translation>엔진이 아직 설치되지 않았습니다.</translation></message>
<message><source>The engine was set up for another version of MapTriage. Update it.</source><translation>엔진이 다른 버전의 MapTriage용으로 설치되어 있습니다. 업데이트하세요.</translation></message>
<message><source>Update</source><translation>업데이트</translation></message>
<message><source>Repair</source><translation>복구</translation></message>
<message><source>Test and use</source><translation>테스트 후 사용</translation></message>
<message><source>Install</source><translation>설치</translation></message>
<message><source>Nothing is installed. That Python needs the packages in {path}</source><translation>아무것도 설치하지 않습니다. 해당 Python에는 다음 파일에 적힌 패키지가 있어야 합니다: {path}</translation></message>
<message><source>Nothing is downloaded. Make the bundle on a connected computer, with “Make a bundle…”. It holds programs, so install only one from a person whom you trust.</source><translation>아무것도 내려받지 않습니다. 번들은 인터넷에 연결된 컴퓨터에서 “번들 만들기…”로 만드세요. 프로그램이 들어 있으므로 신뢰하는 사람이 만든 것만 설치하세요.</translation></message>
<message><source>Fill the folder on a connected computer with the same system and Python version: {command}</source><translation>운영 체제와 Python 버전이 같고 인터넷에 연결된 컴퓨터에서 폴더를 채우세요: {command}</translation></message>
<message><source>The build with CUDA: about {download} GB to download, and {disk} GB on disk.</source><translation>CUDA 빌드: 약 {download} GB를 내려받고, 디스크를 {disk} GB 씁니다.</translation></message>
<message><source>The build for the CPU: about {download} GB to download, and {disk} GB on disk.</source><translation>CPU 빌드: 약 {download} GB를 내려받고, 디스크를 {disk} GB 씁니다.</translation></message>
<message><source>If PyTorch's own index cannot be reached, the download is about {download} GB.</source><translation>PyTorch 자체 인덱스에 연결할 수 없으면 다운로드 용량은 약 {download} GB입니다.</translation></message>
<message><source>Cancelled. The engine is as it was.</source><translation>취소되었습니다. 엔진은 이전 상태 그대로입니다.</translation></message>
<message><source>Choose the folder of wheels.</source><translation>wheel 폴더를 선택하세요.</translation></message>
<message><source>Choose the offline bundle.</source><translation>오프라인 번들을 선택하세요.</translation></message>
<message><source>Setting up the engine</source><translation>엔진 설치 중</translation></message>
<message><source>the processor</source><translation>CPU</translation></message>
<message><source>The engine has passed its self-test, on {device}.</source><translation>엔진이 {device}에서 자체 테스트를 통과했습니다.</translation></message>
<message><source>Remove the engine? Models, maps and reviews stay, and so does a Python of your own.</source><translation>엔진을 제거하시겠습니까? 모델, 지도, 검수 자료와 직접 설치한 Python은 유지됩니다.</translation></message>
<message><source>Removing the engine</source><translation>엔진 제거 중</translation></message>
<message><source>Testing the engine</source><translation>엔진 테스트 중</translation></message>
<message><source>The diagnostics are on the clipboard.</source><translation>진단 정보를 클립보드에 복사했습니다.</translation></message>
<message><source>The engine is starting…</source><translation>엔진을 시작하는 중…</translation></message>
<message><source>The engine is working…</source><translation>엔진이 작업하는 중…</translation></message>
<message><source>The engine is not set up.</source><translation>엔진이 설치되어 있지 않습니다.</translation></message>
<message><source>The engine has stopped. It starts again when it is next needed.</source><translation>엔진이 멈췄습니다. 다음에 필요할 때 다시 시작됩니다.</translation></message>
<message><source>Ranks {first}–{last}</source><translation>{first}~{last}순위</translation></message>
<message><source>{number} pixels</source><translation>{number}픽셀</translation></message>
<message><source>{number} km²</source><translation>{number} km²</translation></message>
<message><source>{number} ha</source><translation>{number} ha</translation></message>
<message><source>{number} m²</source><translation>{number} m²</translation></message>
<message><source>Cancel</source><translation>취소</translation></message>
<message><source>Stop, and remove what is unfinished.</source><translation>중지하고 미완성 결과를 삭제합니다.</translation></message>
<message><source>Close this message</source><translation>이 메시지 닫기</translation></message>
<message><source>{count} sheets</source><translation>도엽 {count}매</translation></message>
<message><source>Simulated review</source><translation>모의 검수</translation></message>
<message><source>A simulated reviewer answered from reference labels. No person checked this map.</source><translation>모의 검수자가 참조 라벨로 답했습니다. 사람이 이 지도를 확인한 것이 아닙니다.</translation></message>
<message><source>Next step:</source><translation>다음 단계:</translation></message>
<message><source>Review work may be missing</source><translation>검수 작업이 빠졌을 수 있음</translation></message>
<message><source>Signatures</source><translation>서명</translation></message>
<message><source>They apply to the map in the state {state}.</source><translation>서명은 상태가 {state}인 지도에 적용됩니다.</translation></message>
<message><source>Date</source><translation>날짜</translation></message>
<message><source>Signature</source><translation>서명</translation></message>
<message><source>Delivered by</source><translation>납품자</translation></message>
<message><source>Checked by</source><translation>검사자</translation></message>
<message><source>Accepted by</source><translation>인수자</translation></message>
<message><source>Appendix</source><translation>부록</translation></message>
<message><source>Verdict for each sheet</source><translation>도엽별 판정</translation></message>
<message><source>The review</source><translation>검수</translation></message>
<message><source>The team's work on each sheet</source><translation>도엽별 팀 작업</translation></message>
<message><source>Accuracy</source><translation>정확도</translation></message>
<message><source>With 95% intervals</source><translation>95% 신뢰구간 포함</translation></message>
<message><source>Before correction</source><translation>수정 전</translation></message>
<message><source>After correction</source><translation>수정 후</translation></message>
<message><source>Mapped background ({name}) that is really foreground</source><translation>배경({name})으로 분류되었으나 실제로는 전경인 비율</translation></message>
<message><source>Originally mapped background ({name}) that is really foreground</source><translation>처음에 배경({name})으로 분류되었으나 실제로는 전경인 비율</translation></message>
<message><source>No audit point has been answered yet.</source><translation>아직 답한 표본점이 없습니다.</translation></message>
<message><source>These classes have too few points for their own figures to say much: {names}.</source><translation>다음 클래스는 표본점이 너무 적어 개별 수치를 믿기 어렵습니다: {names}.</translation></message>
<message><source>{share} of the area is in strata with no sure answer. The intervals allow for anything there.</source><translation>면적의 {share}는 확실한 답이 없는 층에 속합니다. 구간은 그곳의 모든 가능성을 포함합니다.</translation></message>
<message><source>One of the answers is unsure or disputed, and left out.</source><translation>답 1개는 ‘모름’이거나 의견이 갈려 제외했습니다.</translation></message>
<message><source>{count} of the answers are unsure or disputed, and left out.</source><translation>답 {count}개는 ‘모름’이거나 의견이 갈려 제외했습니다.</translation></message>
<message><source>Counted all wrong and then all right, they give an overall accuracy of {before} before correction and {after} after.</source><translation>이를 모두 틀린 것으로, 또 모두 맞은 것으로 세면 전체 정확도는 수정 전 {before}, 수정 후 {after}입니다.</translation></message>
<message><source>Depending on them, the omission is {before} before correction and {after} after.</source><translation>그 답에 따라 누락률은 수정 전 {before}, 수정 후 {after}입니다.</translation></message>
<message><source>No answer was unsure.</source><translation>‘모름’인 답은 없습니다.</translation></message>
<message><source>The audit is not independent:</source><translation>표본 검사가 독립적이지 않습니다:</translation></message>
<message><source>the auditor also edited the map ({names}).</source><translation>표본 검사자가 지도도 수정했습니다({names}).</translation></message>
<message><source>The auditor did not edit the map ({names}).</source><translation>표본 검사자는 지도를 수정하지 않았습니다({names}).</translation></message>
<message><source>Answers at places that their auditor had already worked on ({count}) were not blind. They are counted, because leaving out the reviewed places would bias the sample. People tend to agree with their own work, so the accuracy after correction may be too high. An auditor who does not review avoids this.</source><translation>검사자가 이미 작업한 곳의 답({count}개)은 지도를 모르는 상태에서 낸 답이 아닙니다. 검수한 곳을 빼면 표본이 편향되므로 계산에는 넣었습니다. 사람은 자기 작업에 동의하기 쉬워서 수정 후 정확도가 실제보다 높을 수 있습니다. 검수하지 않는 사람이 표본 검사를 맡으면 이를 피할 수 있습니다.</translation></message>
<message><source>Points that were added to single sheets ({count}) count for those sheets, but not in the figures of the whole map, which they would bias.</source><translation>개별 도엽에 추가한 표본점({count}개)은 그 도엽에만 반영하고, 편향을 일으키므로 지도 전체의 수치에는 넣지 않습니다.</translation></message>
<message><source>Answers given ahead of their turn ({count}) are not counted yet, so that the sample stays random.</source><translation>차례보다 먼저 낸 답({count}개)은 표본의 무작위성을 지키기 위해 아직 세지 않았습니다.</translation></message>
<message><source>Corrections prompted by audit points ({count}) are in the delivered map, but not in the figures after correction.</source><translation>표본점을 계기로 한 수정({count}건)은 납품 지도에는 들어 있지만 수정 후 수치에는 들어 있지 않습니다.</translation></message>
<message><source>Accuracy by class</source><translation>클래스별 정확도</translation></message>
<message><source>User's accuracy is the share of a mapped class that is right. Producer's accuracy is the share of the real class that the map found.</source><translation>사용자 정확도는 지도의 한 클래스 중 맞는 비율입니다. 생산자 정확도는 실제 클래스 중 지도가 찾아낸 비율입니다.</translation></message>
<message><source>Points</source><translation>표본점</translation></message>
<message><source>User's, before</source><translation>사용자, 수정 전</translation></message>
<message><source>User's, after</source><translation>사용자, 수정 후</translation></message>
<message><source>Producer's, before</source><translation>생산자, 수정 전</translation></message>
<message><source>Producer's, after</source><translation>생산자, 수정 후</translation></message>
<message><source>Areas ({unit})</source><translation>면적({unit})</translation></message>
<message><source>The adjusted area is the audit's estimate of the class on the ground. It is the same before and after correction.</source><translation>보정 면적은 표본 검사로 추정한 실제 클래스 면적입니다. 수정 전후에 같습니다.</translation></message>
<message><source>Mapped, before</source><translation>지도, 수정 전</translation></message>
<message><source>Mapped, after</source><translation>지도, 수정 후</translation></message>
<message><source>Adjusted</source><translation>보정 면적</translation></message>
<message><source>Adjusted share</source><translation>보정 비율</translation></message>
<message><source>Audit points after correction</source><translation>수정 후의 표본점</translation></message>
<message><source>Mapped ↓ · seen →</source><translation>지도 ↓ · 판독 →</translation></message>
<message><source>{low} to {high}</source><translation>{low}~{high}</translation></message>
<message><source>{done} of {all}</source><translation>{done}/{all}</translation></message>
<message><source>{name}, user's accuracy</source><translation>{name}, 사용자 정확도</translation></message>
<message><source>{name}, producer's accuracy</source><translation>{name}, 생산자 정확도</translation></message>
<message><source>The corrected map</source><translation>수정된 지도</translation></message>
<message><source>The changes</source><translation>변경 지역</translation></message>
<message><source>Changed in the review: {area} {unit}</source><translation>검수에서 바뀐 면적: {area} {unit}</translation></message>
<message><source>The sheets are shown side by side, and not where they lie.</source><translation>도엽은 실제 위치가 아니라 나란히 표시했습니다.</translation></message>
<message><source>The sheets, coloured by their verdicts</source><translation>판정에 따라 색칠한 도엽</translation></message>
<message><source>The audit was drawn for the whole map, so a sheet may have too few points for a figure or a verdict.</source><translation>표본을 지도 전체에서 뽑았으므로, 도엽에 따라 수치나 판정을 내기에 표본점이 부족할 수 있습니다.</translation></message>
<message><source>The appendix lists every sheet.</source><translation>모든 도엽의 결과는 부록에 있습니다.</translation></message>
<message><source>{first}, and {count} more, which report.json lists</source><translation>{first} 외 {count}개(report.json 참고)</translation></message>
<message><source>Specification</source><translation>성과 기준</translation></message>
<message><source>At least {target}</source><translation>{target} 이상</translation></message>
<message><source>Corrected pieces</source><translation>수정한 조각</translation></message>
<message><source>Merged with their neighbours of the same class</source><translation>같은 클래스의 이웃과 병합</translation></message>
<message><source>Final check of the polygons</source><translation>폴리곤 최종 점검</translation></message>
<message><source>Features: {features}. Faults: {faults}.</source><translation>피처: {features}개. 결함: {faults}건.</translation></message>
<message><source>No delivery of this state of the map is in the report's folder.</source><translation>보고서 폴더에 이 상태의 지도 납품본이 없습니다.</translation></message>
<message><source>Data and software</source><translation>자료와 소프트웨어</translation></message>
<message><source>Coordinate reference system</source><translation>좌표계</translation></message>
<message><source>Pixel size</source><translation>픽셀 크기</translation></message>
<message><source>Reviewed map</source><translation>검수한 지도</translation></message>
<message><source>Software</source><translation>소프트웨어</translation></message>
<message><source>{software}. The queue is from {earlier}.</source><translation>{software}. 대기열은 {earlier}에서 만들었습니다.</translation></message>
<message><source>State of the map</source><translation>지도 상태</translation></message>
<message><source>{state}. Corrections: {count}, the last at {time}.</source><translation>{state}. 수정 {count}건, 마지막 수정 {time}.</translation></message>
<message><source>{state}, without corrections.</source><translation>{state}, 수정 없음.</translation></message>
<message><source>Method</source><translation>방법</translation></message>
<message><source>The audit is a stratified random sample of {count} pixels, drawn with seed {seed}.</source><translation>표본 검사는 시드 {seed}로 뽑은 {count}개 픽셀의 층화 무작위 표본입니다.</translation></message>
<message><source>{count} of them were added later.</source><translation>그중 {count}개는 나중에 추가했습니다.</translation></message>
<message><source>Its strata are the classes of the original map, divided by the risk of error.</source><translation>층은 원래 지도의 클래스를 오류 위험도로 나눈 것입니다.</translation></message>
<message><source>Its strata are the classes of the original map.</source><translation>층은 원래 지도의 클래스입니다.</translation></message>
<message><source>Each sheet has its own strata.</source><translation>도엽마다 층을 따로 둡니다.</translation></message>
<message><source>The same answers score the map before and after correction. Estimates and standard errors follow Stehman (2014), “Estimating area and map accuracy for stratified random sampling when the strata are different from the map classes”. Intervals are stratified score intervals, widened where the likelihood-ratio test allows more.</source><translation>수정 전과 후의 지도를 같은 답으로 평가합니다. 추정값과 표준오차는 Stehman(2014), “Estimating area and map accuracy for stratified random sampling when the strata are different from the map classes”를 따릅니다. 구간은 층화 스코어 구간이며, 우도비 검정이 더 넓은 범위를 허용하면 그만큼 넓혔습니다.</translation></message>
<message><source>Verdicts come from a group sequential test with alpha spending (Lan and DeMets, 1983), which allows for adding points and looking again. However points are added, a map or a sheet that is under its target passes at most {rate} of the time. The test is stricter than a 95% interval, so an interval may just clear the target while the verdict is undecided. A verdict holds for the state of the map that it names, and a further correction makes a new state.</source><translation>판정에는 알파 소비 방식의 그룹 순차 검정(Lan과 DeMets, 1983)을 쓰므로, 표본점을 추가하고 다시 판정해도 됩니다. 표본점을 어떻게 추가하든 목표에 미달하는 지도나 도엽이 합격할 확률은 {rate} 이하입니다. 이 검정은 95% 구간보다 엄격해서, 구간이 목표를 조금 넘어도 판단이 보류될 수 있습니다. 판정은 함께 적힌 지도 상태에 대한 것이며, 더 수정하면 새로운 상태가 됩니다.</translation></message>
<message><source>The queue leads to likely errors, so these counts say nothing about the map's accuracy.</source><translation>대기열은 오류가 있을 법한 곳으로 안내하므로, 이 수치로는 지도의 정확도를 알 수 없습니다.</translation></message>
<message><source>Units found wrong and area corrected, against effort</source><translation>작업량에 따른 오류 단위 수와 수정 면적</translation></message>
<message><source>The curves leave out the work that is worth a second look, so that it does not pass for a sign that the errors have run out.</source><translation>다시 살펴볼 작업은 오류가 다 떨어졌다는 신호로 보이지 않도록 곡선에서 뺐습니다.</translation></message>
<message><source>The team</source><translation>팀</translation></message>
<message><source>Person</source><translation>담당자</translation></message>
<message><source>Open items ({count})</source><translation>미결 항목({count})</translation></message>
<message><source>Conflict</source><translation>의견 충돌</translation></message>
<message><source>Where corrections overlap, the later one applies. A disputed audit point counts as unsure.</source><translation>수정이 겹치는 곳에는 나중 것이 적용됩니다. 의견이 갈린 표본점은 ‘모름’으로 셉니다.</translation></message>
<message><source>Unit {number}</source><translation>검수 단위 {number}</translation></message>
<message><source>Overlapping corrections</source><translation>겹치는 수정</translation></message>
<message><source>These are the first {count}. The file report.json lists them all.</source><translation>처음 {count}개만 표시했습니다. 전체 목록은 report.json 파일에 있습니다.</translation></message>
<message><source>No conflict, unsure item or known error is left open.</source><translation>미결로 남은 의견 충돌, ‘모름’ 항목, 알려진 오류가 없습니다.</translation></message>
<message><source>Points answered</source><translation>답한 표본점</translation></message>
<message><source>too near the target</source><translation>목표에 너무 가까움</translation></message>
<message><source>Corrections: {count}</source><translation>수정: {count}건</translation></message>
<message><source>Units reviewed</source><translation>검수한 단위</translation></message>
<message><source>Area reviewed</source><translation>검수한 면적</translation></message>
<message><source>Units done</source><translation>완료한 검수 단위</translation></message>
<message><source>Seconds for a unit, median</source><translation>검수 단위당 초(중앙값)</translation></message>
<message><source>Expected</source><translation>예상</translation></message>
<message><source>Audit points against a “Correct”</source><translation>‘맞음’과 어긋난 표본점</translation></message>
<message><source>The system of the computers that the bundle is for. macos is Apple silicon.</source><translation>번들을 설치할 컴퓨터의 시스템입니다. macos는 Apple silicon입니다.</translation></message>
<message><source>The build of torch. cu126 is for cards below compute capability 7.5, and default is the default index's.</source><translation>torch 빌드입니다. cu126은 컴퓨트 성능 7.5 미만인 카드용이고, default는 기본 인덱스의 빌드입니다.</translation></message>
<message><source>Leave out SAM, which gives better outlines from a click.</source><translation>클릭한 곳의 윤곽을 더 잘 그리는 SAM을 넣지 않습니다.</translation></message>
<message><source>More models of the Hugging Face hub to include, such as backbones, each as org/name or org/name@revision.</source><translation>백본처럼 함께 넣을 Hugging Face 허브의 모델입니다. 각각 org/name 또는 org/name@revision으로 씁니다.</translation></message>
<message><source>The address of a package index to use in place of the default one.</source><translation>기본 인덱스 대신 쓸 패키지 인덱스의 주소입니다.</translation></message>
<message><source>The conda channel that has the Python, by its name or address. Default: conda-forge.</source><translation>Python을 가져올 conda 채널의 이름이나 주소입니다. 기본값: conda-forge.</translation></message>
<message><source>Replace the bundle if it exists.</source><translation>번들이 이미 있으면 바꿉니다.</translation></message>
<message><source>The text encoding of CSV files, shapefiles and attribute tables, such as cp949. Default: what the file declares, else UTF-8.</source><translation>CSV 파일, 셰이프파일, 속성 테이블의 텍스트 인코딩입니다(예: cp949). 기본값: 파일에 명시된 인코딩, 없으면 UTF-8.</translation></message>
<message><source>Replace outputs that were made from other input or settings.</source><translation>다른 입력이나 설정으로 만든 산출물을 덮어씁니다.</translation></message>
<message><source>The photo's bands to use, with red, green and blue first, such as 3,2,1,4. Default: all.</source><translation>사용할 영상의 밴드입니다. 3,2,1,4처럼 빨강, 초록, 파랑을 먼저 적습니다. 기본값: 전체.</translation></message>
<message><source>The pixel value of full brightness. Default: as in training, else from the data.</source><translation>최대 밝기에 해당하는 픽셀 값입니다. 기본값: 학습 때와 같게, 그 정보가 없으면 데이터에 따라 정합니다.</translation></message>
<message><source>Whether an alpha band masks the photo. auto tells it from infrared.</source><translation>알파 밴드로 영상을 마스킹할지 정합니다. auto는 알파 밴드와 적외선 밴드를 자동으로 구별합니다.</translation></message>
<message><source>Where the network runs. auto prefers CUDA.</source><translation>신경망을 실행할 장치입니다. auto는 CUDA를 우선 사용합니다.</translation></message>
<message><source>Arithmetic of the network. int8 is the fastest on a CPU, and changes under 1% of the pixels.</source><translation>신경망의 연산 정밀도입니다. CPU에서는 int8이 가장 빠르며, 바뀌는 픽셀은 1% 미만입니다.</translation></message>
<message><source>Whether a black or white border that no mask marks is left out. keep maps it.</source><translation>마스크로 표시되지 않은 검은색 또는 흰색 가장자리를 제외할지 정합니다. keep은 가장자리도 분류합니다.</translation></message>
<message><source>A polygon map's field with the class's code or name. Default: class, code or label.</source><translation>폴리곤 지도에서 클래스의 코드나 이름이 든 필드입니다. 기본값: class, code 또는 label.</translation></message>
<message><source>Values of the map that mean no data, such as 0, -9999 or black.</source><translation>지도에서 자료 없음을 뜻하는 값입니다(예: 0, -9999, black).</translation></message>
<message><source>The band that holds the classes, in a map with several.</source><translation>밴드가 여러 개인 지도에서 클래스가 든 밴드입니다.</translation></message>
<message><source>Values of the photo that mean no data, such as 0, 255 or black.</source><translation>영상에서 자료 없음을 뜻하는 값입니다(예: 0, 255, black).</translation></message>
<message><source>How much errors of a class matter, as in Building=5,Road=2.</source><translation>클래스별 오류의 중요도입니다(예: Building=5,Road=2).</translation></message>
<message><source>Points in the audit sample. 0 draws none.</source><translation>표본 검사에 쓸 표본점 수입니다. 0이면 추출하지 않습니다.</translation></message>
<message><source>What the audit samples.</source><translation>표본점을 추출할 대상입니다.</translation></message>
<message><source>Names of the reviewers to share the queue among.</source><translation>대기열을 나누어 맡을 검수자의 이름입니다.</translation></message>
<message><source>Seed of the audit and the random policy.</source><translation>표본 검사와 random 방식의 시드입니다.</translation></message>
<message><source>An earlier queue of the same ground, whose decisions are carried over.</source><translation>같은 지역의 이전 대기열입니다. 그 판정을 새 대기열로 가져옵니다.</translation></message>
<message><source>Audit points in each sheet, for a verdict on each. It takes the place of the number for the whole map.</source><translation>도엽별 판정에 쓸 도엽당 표본점 수입니다. 지도 전체의 표본점 수를 대신합니다.</translation></message>
<message><source>The audit's strata: class and risk, which needs fewer points, or class alone.</source><translation>표본 검사의 층입니다. 클래스와 위험도로 나누면 표본점이 덜 필요하며, 클래스만으로 나눌 수도 있습니다.</translation></message>
<message><source>How units are shared: in turn by rank, by whole sheets, or as one block of neighbours each.</source><translation>검수 단위를 나누는 방법입니다. 순위대로 번갈아 나누거나, 도엽째 나누거나, 한 사람에게 이웃한 구역 하나씩을 줍니다.</translation></message>
<message><source>Names of people who answer the audit points, and edit nothing.</source><translation>표본점에만 답하고 지도는 수정하지 않는 사람의 이름입니다.</translation></message>
<message><source>Smaller changes than this many of the photo's pixels are left out.</source><translation>영상의 픽셀 수가 이보다 적은 변화는 제외합니다.</translation></message>
<message><source>Whether the ground between the polygons is a class, as around buildings. auto says so if they stand apart.</source><translation>건물 주변처럼 폴리곤 사이의 지표를 하나의 클래스로 볼지 정합니다. auto는 폴리곤이 서로 떨어져 있으면 그렇게 봅니다.</translation></message>
<message><source>The photo's bands in the model's order, such as 1,2,3. Default: as in training, else by colour tags.</source><translation>모델의 순서에 맞춘 영상의 밴드입니다(예: 1,2,3). 기본값: 학습 때와 같게, 그 정보가 없으면 색상 태그에 따라 정합니다.</translation></message>
<message><source>MC-dropout passes. 0 gives the single pass with dropout off.</source><translation>MC 드롭아웃 반복 횟수입니다. 0이면 드롭아웃을 끄고 한 번만 실행합니다.</translation></message>
<message><source>Side of the windows that the network sees, in pixels.</source><translation>신경망에 입력하는 윈도 한 변의 길이(픽셀)입니다.</translation></message>
<message><source>Pixels over which neighbouring windows are blended.</source><translation>이웃한 윈도를 겹쳐서 혼합하는 너비(픽셀)입니다.</translation></message>
<message><source>Windows that are computed at once. Default: what suits the CPU or fits the GPU.</source><translation>한 번에 계산하는 윈도 수입니다. 기본값: CPU에 알맞거나 그래픽 카드에 들어가는 만큼.</translation></message>
<message><source>A regular expression that finds (?P&lt;sheet&gt;…) and (?P&lt;region&gt;…) in file names. AI Hub names need none.</source><translation>파일 이름에서 (?P&lt;sheet&gt;…) 및 (?P&lt;region&gt;…) 그룹을 찾는 정규 표현식입니다. AI Hub 파일 이름에는 필요 없습니다.</translation></message>
<message><source>Make sheets of squares of this many metres.</source><translation>한 변이 이 길이(미터)인 정사각형을 도엽으로 삼습니다.</translation></message>
<message><source>Make regions of squares of this many metres.</source><translation>한 변이 이 길이(미터)인 정사각형을 권역으로 삼습니다.</translation></message>
<message><source>Polygons that label all photos: a file, or 'file|layername=name'.</source><translation>모든 영상의 라벨로 쓸 폴리곤입니다. 파일 또는 'file|layername=name' 형식으로 지정합니다.</translation></message>
<message><source>The polygons' field with the class's code or name. Default: class, code or label.</source><translation>클래스의 코드나 이름이 담긴 폴리곤 필드입니다. 기본값: class, code 또는 label.</translation></message>
<message><source>What the pixels in no polygon are.</source><translation>어느 폴리곤에도 속하지 않는 픽셀을 무엇으로 볼지 정합니다.</translation></message>
<message><source>Values of the labels that mean unlabelled, such as 0, -9999 or black.</source><translation>라벨에서 라벨 없음을 뜻하는 값입니다(예: 0, -9999, black).</translation></message>
<message><source>The address of a Dask scheduler whose workers see the same files, as tcp://host:8786.</source><translation>워커가 같은 파일을 볼 수 있는 Dask 스케줄러의 주소입니다. 예: tcp://host:8786.</translation></message>
<message><source>Also score each model averaged with the photo's two mirror images.</source><translation>각 모델을 영상의 두 거울상과 평균한 결과도 평가합니다.</translation></message>
<message><source>Also score the average of all the models.</source><translation>모든 모델의 평균도 평가합니다.</translation></message>
<message><source>The partition to score.</source><translation>평가할 파티션입니다.</translation></message>
<message><source>Fit the temperature on this dataset even for a calibrated model.</source><translation>이미 보정된 모델이라도 이 데이터셋에서 온도를 추정합니다.</translation></message>
<message><source>The threshold of conditions 2 and 3.</source><translation>조건 2와 3의 임계값입니다.</translation></message>
<message><source>Side of a review tile. Half of it is scored too.</source><translation>검수 타일 한 변의 길이입니다. 그 절반 길이로도 평가합니다.</translation></message>
<message><source>The measure that the paper's review analyses rank by.</source><translation>논문의 검수 분석에서 순위의 기준이 되는 척도입니다.</translation></message>
<message><source>Pixels on each side of a reference boundary that count to it.</source><translation>참조 경계의 양쪽에서 각각 경계로 간주할 픽셀 수입니다.</translation></message>
<message><source>Sheets this near to a training sheet, in km, are left out once.</source><translation>학습 도엽에서 이 거리(km) 이내인 도엽을 제외한 평가도 한 번 실행합니다.</translation></message>
<message><source>Bootstrap replicates. 0 gives no intervals.</source><translation>부트스트랩 반복 횟수입니다. 0이면 신뢰구간을 구하지 않습니다.</translation></message>
<message><source>Seed of the bootstrap and the random orders.</source><translation>부트스트랩과 무작위 순서의 시드입니다.</translation></message>
<message><source>The page's heading.</source><translation>페이지의 제목입니다.</translation></message>
<message><source>Share of each region's sheets for the test.</source><translation>각 권역의 도엽 중 테스트에 쓸 비율입니다.</translation></message>
<message><source>Share of each region's sheets for validation.</source><translation>각 권역의 도엽 중 검증에 쓸 비율입니다.</translation></message>
<message><source>Seed of the split.</source><translation>분할의 시드입니다.</translation></message>
<message><source>Drop unfit tiles, by the next four limits, and log why.</source><translation>다음 네 가지 기준에 따라 부적합 타일을 제외하고 그 이유를 기록합니다.</translation></message>
<message><source>Largest share of a tile that is black or nodata from its edge.</source><translation>타일에서 가장자리부터 이어지는 검은색 또는 NoData 영역의 최대 비율입니다.</translation></message>
<message><source>Largest share of a photo that is unlabelled.</source><translation>영상에서 라벨이 없는 영역의 최대 비율입니다.</translation></message>
<message><source>Least standard deviation of brightness, which runs from 0 to 1.</source><translation>밝기(0~1)의 최소 표준편차입니다.</translation></message>
<message><source>Largest correlation of two tiles' thumbnails.</source><translation>두 타일의 섬네일 간 최대 상관계수입니다.</translation></message>
<message><source>Arithmetic of the network. auto uses bf16 where it is native.</source><translation>신경망의 연산 정밀도입니다. auto는 하드웨어가 지원하면 bf16을 사용합니다.</translation></message>
<message><source>The network.</source><translation>신경망의 종류입니다.</translation></message>
<message><source>An encoder of segmentation-models-pytorch, mit-b0 to mit-b5, swin-tiny to swin-large, or for those two a hub id or folder. Default: the paper's, which are resnet50, mit-b2 and swin-large.</source><translation>segmentation-models-pytorch의 인코더, mit-b0~mit-b5, swin-tiny~swin-large 중 하나입니다. 뒤의 두 계열은 허브 ID나 폴더로도 지정할 수 있습니다. 기본값: 논문에서 사용한 resnet50, mit-b2, swin-large.</translation></message>
<message><source>The branch, tag or commit of a SegFormer's or Mask2Former's backbone on the hub.</source><translation>허브에 있는 SegFormer 또는 Mask2Former 백본의 브랜치, 태그 또는 커밋입니다.</translation></message>
<message><source>Start from the backbone's published weights.</source><translation>백본의 공개된 가중치에서 시작합니다.</translation></message>
<message><source>Fine-tune this model folder. Its network and bands are kept.</source><translation>이 폴더의 모델을 미세 조정합니다. 신경망과 밴드는 그대로 유지됩니다.</translation></message>
<message><source>Encoder stages that U-Net and DeepLabV3+ keep.</source><translation>U-Net과 DeepLabV3+에서 유지할 인코더 단계 수입니다.</translation></message>
<message><source>Decoder widths: one per encoder stage for U-Net, one in all for the others.</source><translation>디코더 너비입니다. U-Net은 인코더 단계마다 하나씩, 그 외에는 하나만 지정합니다.</translation></message>
<message><source>An epoch has as many pixels as the training labels.</source><translation>한 에포크는 학습 라벨과 같은 수의 픽셀로 이루어집니다.</translation></message>
<message><source>Side of a training crop, in pixels.</source><translation>학습용 크롭 한 변의 길이(픽셀)입니다.</translation></message>
<message><source>Crops per step.</source><translation>스텝당 크롭 수입니다.</translation></message>
<message><source>AdamW's peak learning rate.</source><translation>AdamW의 최대 학습률입니다.</translation></message>
<message><source>AdamW's weight decay.</source><translation>AdamW의 가중치 감쇠입니다.</translation></message>
<message><source>Enlarge or shrink crops by up to this factor. 1 is off.</source><translation>크롭을 최대 이 배율까지 확대하거나 축소합니다. 1이면 사용하지 않습니다.</translation></message>
<message><source>Share of crops whose colours and sharpness are varied.</source><translation>색상과 선명도를 변형할 크롭의 비율입니다.</translation></message>
<message><source>Favour crops with rare classes: 0 not at all, 1 fully.</source><translation>드문 클래스가 있는 크롭을 우선하는 정도입니다. 0이면 우선하지 않고, 1이면 최대로 우선합니다.</translation></message>
<message><source>Validate and keep a moving average of the weights over this many epochs. 0 is off.</source><translation>이 에포크 수에 걸친 가중치의 이동 평균을 검증하고 보관합니다. 0이면 사용하지 않습니다.</translation></message>
<message><source>The labels that class weights are counted on. The paper uses all.</source><translation>클래스 가중치 계산에 쓸 라벨입니다. 논문에서는 전체(all)를 사용합니다.</translation></message>
<message><source>Save memory by computing each block twice.</source><translation>각 블록을 두 번 계산하여 메모리를 절약합니다.</translation></message>
<message><source>Seed of the initial weights and the crops.</source><translation>초기 가중치와 크롭의 시드입니다.</translation></message>
<message><source>Store the weights as 16-bit floats, at half the size.</source><translation>가중치를 16비트 부동소수점으로 저장하여 크기를 절반으로 줄입니다.</translation></message>
<message><source>Also write the corrected map as polygons.</source><translation>수정된 지도를 폴리곤으로도 저장합니다.</translation></message>
<message><source>Minimum mapping unit of the polygons, in square metres (pixels without a CRS).</source><translation>폴리곤의 최소 지도화 단위입니다. 제곱미터로 지정합니다(좌표계가 없으면 픽셀).</translation></message>
<message><source>Smooth the borders that follow pixels, to within this many metres (pixels without a CRS). Drawn edges stay.</source><translation>픽셀을 따라가는 경계를 이 거리(미터, 좌표계가 없으면 픽셀) 안에서 평활화합니다. 직접 그린 경계는 그대로 둡니다.</translation></message>
<message><source>Also export the reviewed units as a training dataset.</source><translation>검수한 단위를 학습 데이터셋으로도 내보냅니다.</translation></message>
<message><source>Merge each corrected piece of a polygon map with its neighbour of the same class.</source><translation>폴리곤 지도에서 수정한 조각을 같은 클래스의 이웃과 병합합니다.</translation></message>
<message><source>The field of the features' ids. New features get new, unique ids in it.</source><translation>피처의 ID가 든 필드입니다. 새 피처는 이 필드에 고유한 새 ID를 받습니다.</translation></message>
<message><source>The field that gets each feature's area, in square metres.</source><translation>각 피처의 면적을 제곱미터로 기록할 필드입니다.</translation></message>
<message><source>The classes that get straight edges and right angles, by name or code. Other borders are smoothed.</source><translation>곧은 변과 직각으로 다듬을 클래스의 이름 또는 코드입니다. 나머지 경계는 평활화합니다.</translation></message>
<message><source>Add fields that say what changed, by whom and when, and name the parent feature. An id field adds them too.</source><translation>무엇을 누가 언제 바꾸었는지와 원래 피처를 알려 주는 필드를 추가합니다. ID 필드를 지정해도 추가됩니다.</translation></message>
<message><source>Write the polygons in this format too, besides the GeoPackage.</source><translation>GeoPackage와 함께 이 형식으로도 폴리곤을 씁니다.</translation></message>
<message><source>Cut the polygons of a raster map at the edges of its sheets.</source><translation>래스터 지도의 폴리곤을 도엽 경계에서 자릅니다.</translation></message>
<message><source>A model. Several with one legend are averaged. Default: the starter model.</source><translation>모델입니다. 범례가 같은 모델을 여럿 주면 평균합니다. 기본값: 기본 제공 모델.</translation></message>
<message><source>Average the photo with its two mirror images, in about three times the time.</source><translation>영상을 두 거울상과 함께 평균합니다. 시간은 약 세 배 걸립니다.</translation></message>
<message><source>Measures to write besides risk. Default: all.</source><translation>위험도(risk) 외에 저장할 척도입니다. 기본값: 전부.</translation></message>
<message><source>Also write the calibrated probability of every class.</source><translation>모든 클래스의 보정된 확률도 저장합니다.</translation></message>
<message><source>Write background where no class reaches this probability. The paper uses 0.5.</source><translation>어느 클래스도 이 확률에 이르지 못하는 곳은 배경으로 저장합니다. 논문에서는 0.5를 사용합니다.</translation></message>
<message><source>The ground size of a pixel to map at, in metres, or native. Default: the model's, if it states one.</source><translation>분류에 사용할 픽셀의 지상 크기(미터) 또는 native입니다. 기본값: 모델에 해상도가 명시되어 있으면 그 값.</translation></message>
<message><source>Map only xmin,ymin,xmax,ymax, in the photo's coordinates.</source><translation>영상의 좌표로 지정한 xmin,ymin,xmax,ymax 범위만 분류합니다.</translation></message>
<message><source>Map only inside these polygons: a file, or 'file|layername=name'.</source><translation>이 폴리곤의 안쪽만 분류합니다. 파일 또는 'file|layername=name' 형식으로 지정합니다.</translation></message>
<message><source>The branch, tag or commit of a model on the hub. It may also follow the id after @.</source><translation>허브에 있는 모델의 브랜치, 태그 또는 커밋입니다. ID 뒤에 @를 붙여 써도 됩니다.</translation></message>
<message><source>The dropout rate of the MC passes. Default: the source's, or else the paper's.</source><translation>MC 패스의 드롭아웃 비율입니다. 기본값: 원본의 값, 없으면 논문의 값.</translation></message>
<message><source>The ground size of a pixel that the model was trained on, in metres.</source><translation>모델을 학습한 영상의 지상 픽셀 크기(미터)입니다.</translation></message>
<message><source>The samples' field with the class's code or name. Default: class, code or label.</source><translation>클래스의 코드나 이름이 든 샘플의 필드입니다. 기본값: class, code 또는 label.</translation></message>
<message><source>Values of the samples that mean unlabelled, such as 0, -9999 or black.</source><translation>샘플에서 라벨 없음을 뜻하는 값입니다. 예: 0, -9999, black.</translation></message>
<message><source>Side of a tile, in pixels.</source><translation>타일 한 변의 길이(픽셀)입니다.</translation></message>
<message><source>Polygons with fewer pixels join a neighbour.</source><translation>픽셀 수가 이보다 적은 폴리곤은 이웃 폴리곤에 병합됩니다.</translation></message>
<message><source>Polygons longer than this many pixels are cut on a grid.</source><translation>길이가 이 픽셀 수를 넘는 폴리곤은 격자로 잘립니다.</translation></message>
<message><source>Your own polygons as the units: a file, or 'file|layername=name'.</source><translation>검수 단위로 쓸 사용자 폴리곤입니다. 파일 또는 'file|layername=name' 형식으로 지정합니다.</translation></message>
<message><source>How units are ranked.</source><translation>검수 단위의 순위를 매기는 방식입니다.</translation></message>
<message><source>The measure that the paper policy ranks by.</source><translation>paper 방식에서 순위의 기준이 되는 척도입니다.</translation></message>
<message><source>How the paper policy sums up a unit's foreground.</source><translation>paper 방식에서 검수 단위의 전경을 요약하는 통계량입니다.</translation></message>
<message><source>Fixed effort of looking at a unit, counted in pixels.</source><translation>검수 단위 하나를 살펴보는 데 드는 고정 작업량(픽셀로 환산)입니다.</translation></message>
<message><source>The accuracy that single classes must reach as well, as in Building=0.9,Road=0.8.</source><translation>개별 클래스가 함께 도달해야 하는 정확도입니다. 예: Building=0.9,Road=0.8</translation></message>
<message><source>The accuracy that a class's target applies to: the user's, the producer's or both.</source><translation>클래스별 목표를 적용할 정확도입니다. 사용자 정확도, 생산자 정확도 또는 둘 다입니다.</translation></message>
<message><source>The sheets that get the points. Default: the whole map.</source><translation>표본점을 추가할 도엽입니다. 기본값은 지도 전체입니다.</translation></message>
<message><source>Give the points to the sheets that are undecided against the target.</source><translation>목표 대비 판단이 보류된 도엽에 표본점을 추가합니다.</translation></message>
<message><source>Your name. The change is saved in that person's journal.</source><translation>본인의 이름입니다. 변경 내용은 그 사람의 검수 기록에 저장됩니다.</translation></message>
<message><source>The half-width that the overall accuracy's interval should have.</source><translation>전체 정확도의 신뢰구간이 가져야 할 반폭입니다.</translation></message>
<message><source>The language of the report's page.</source><translation>보고서의 언어입니다.</translation></message>
<message><source>Stop at this share of the effort of a full review. 1 reviews all.</source><translation>전체 검수 작업량 중 이 비율에 이르면 멈춥니다. 1이면 모두 검수합니다.</translation></message>
<message><source>The share of units that the simulated reviewer misjudges.</source><translation>모의 검수자가 잘못 판정하는 검수 단위의 비율입니다.</translation></message>
<message><source>Review the copy in active-learning order. The curves show both orders anyway.</source><translation>사본을 학습 순서로 검수합니다. 곡선에는 어느 경우든 두 순서가 모두 나옵니다.</translation></message>
<message><source>Keys and clicks for the reviewer who uses the real tools. 0 leaves them out.</source><translation>실제 도구를 쓰는 모의 검수자의 키 입력과 클릭 수입니다. 0이면 이 검수자를 제외합니다.</translation></message>
<message><source>Let that reviewer outline with SAM, if it is installed.</source><translation>SAM이 설치되어 있으면 그 검수자가 SAM으로 윤곽선을 찾습니다.</translation></message>
<message><source>Also give that reviewer suggestions and Fix similar, which takes several times as long.</source><translation>그 검수자에게 추천과 비슷한 곳 수정도 제공합니다. 시간이 몇 배 더 걸립니다.</translation></message>
<message><source>Why you do this. It is saved with the change.</source><translation>이 작업의 사유입니다. 변경 내용과 함께 저장됩니다.</translation></message>
<message><source>Take back the latest such change instead, or the latest about the reviewer.</source><translation>새로 변경하지 않고 가장 최근의 같은 종류 변경을 취소합니다. 검수자를 지정하면 그 검수자에 관한 최근 변경을 취소합니다.</translation></message>
<message><source>Whose open items to move. Default: anyone's.</source><translation>누구의 남은 항목을 넘길지 정합니다. 기본값은 모든 사람입니다.</translation></message>
<message><source>Who gets the items. Several people get equal parts.</source><translation>항목을 받을 사람입니다. 여러 명이면 똑같이 나눕니다.</translation></message>
<message><source>Move only the items on these sheets.</source><translation>이 도엽의 항목만 넘깁니다.</translation></message>
<message><source>The share of those items to move, such as 0.5 for half.</source><translation>그 항목 중 넘길 비율입니다. 절반이면 0.5입니다.</translation></message>
<message><source>How many of those items to move, in place of a share.</source><translation>비율 대신 지정하는, 넘길 항목의 수입니다.</translation></message>
<message><source>What to reopen: every unit, those called correct, those under a concern, or the audit answers.</source><translation>다시 열 대상입니다. 모든 검수 단위, ‘맞음’으로 판정한 것, 확인이 필요한 것, 표본점 응답 중에서 고릅니다.</translation></message>
<message><source>Reopen only the items on these sheets.</source><translation>이 도엽의 항목만 다시 엽니다.</translation></message>
<message><source>Who gets the reopened items. Default: they stay whose they are.</source><translation>다시 연 항목을 받을 사람입니다. 기본값은 담당자를 그대로 두는 것입니다.</translation></message>
<message><source>Carrying the decisions</source><translation>결정 이어받는 중</translation></message>
<message><source>Checking the class rasters</source><translation>클래스 래스터 확인 중</translation></message>
<message><source>Checking the dataset</source><translation>데이터셋 확인 중</translation></message>
<message><source>Checking the delivery</source><translation>납품본 점검 중</translation></message>
<message><source>Checking the samples</source><translation>샘플 확인 중</translation></message>
<message><source>Checking the tiles</source><translation>타일 확인 중</translation></message>
<message><source>Comparing with the reference</source><translation>참조 라벨과 비교 중</translation></message>
<message><source>Computing the features</source><translation>특징 계산 중</translation></message>
<message><source>Downloading the models</source><translation>모델 내려받는 중</translation></message>
<message><source>Drawing the audit</source><translation>표본점 추출 중</translation></message>
<message><source>Exporting the dataset</source><translation>데이터셋 내보내는 중</translation></message>
<message><source>Fetching the installer</source><translation>설치 프로그램 가져오는 중</translation></message>
<message><source>Finding a Python</source><translation>Python 찾는 중</translation></message>
<message><source>Following the drawn edges</source><translation>그린 경계를 따라가는 중</translation></message>
<message><source>Installing the packages</source><translation>패키지 설치 중</translation></message>
<message><source>Learning</source><translation>학습하는 중</translation></message>
<message><source>Listing the tiles</source><translation>타일 목록 작성 중</translation></message>
<message><source>Loading the libraries</source><translation>라이브러리 불러오는 중</translation></message>
<message><source>Loading the model</source><translation>모델 불러오는 중</translation></message>
<message><source>Measuring the corrections</source><translation>수정 사항 측정 중</translation></message>
<message><source>Outlining</source><translation>윤곽 추출 중</translation></message>
<message><source>Outlining the changes</source><translation>변화의 윤곽을 그리는 중</translation></message>
<message><source>Predicting</source><translation>예측 중</translation></message>
<message><source>Reviewing</source><translation>검수 중</translation></message>
<message><source>Running the self-test</source><translation>자체 테스트 실행 중</translation></message>
<message><source>Smoothing the borders</source><translation>경계 평활화 중</translation></message>
<message><source>Squaring the corners</source><translation>모서리 직각화 중</translation></message>
<message><source>Tracing the changes</source><translation>변경 내역 벡터화 중</translation></message>
<message><source>Tracing the polygons</source><translation>폴리곤 생성 중</translation></message>
<message><source>Unpacking the bundle</source><translation>번들 푸는 중</translation></message>
<message><source>Writing the report</source><translation>보고서 작성 중</translation></message>
<message><source>Comparing {0} with the photo</source><translation>{0}을(를) 영상과 비교하는 중</translation></message>
<message><source>Epoch {0} of {1}, validation mIoU {2} (best {3})</source><translation>에포크 {0}/{1}, 검증 mIoU {2}(최고 {3})</translation></message>
<message><source>Epoch {0} of {1}</source><translation>에포크 {0}/{1}</translation></message>
<message><source>Exporting {0}</source><translation>{0} 내보내는 중</translation></message>
<message><source>Fitting the temperature of {0}</source><translation>{0}의 온도 추정 중</translation></message>
<message><source>Ranking {0}</source><translation>{0} 순위 계산 중</translation></message>
<message><source>Reading {0}</source><translation>{0} 읽는 중</translation></message>
<message><source>Resampling {0}</source><translation>{0} 리샘플링 중</translation></message>
<message><source>Scoring {0}</source><translation>{0} 평가 중</translation></message>
<message><source>Segmenting {0}</source><translation>{0} 분류 중</translation></message>
<message><source>Writing {0}</source><translation>{0} 저장 중</translation></message>
<message><source>--{option} cannot be '{value}'. Choose from: {choices}.</source><translation>--{option}에 '{value}' 값은 쓸 수 없습니다. 다음 중에서 선택하세요: {choices}.</translation></message>
<message><source>--{option} cannot be {value}. Give a value from {low} to {high}.</source><translation>--{option}에 {value} 값은 쓸 수 없습니다. {low}부터 {high}까지의 값을 입력하세요.</translation></message>
<message><source>--{option} cannot be '{value}'. Give a number, with a point for decimals.</source><translation>--{option}에 '{value}' 값은 쓸 수 없습니다. 숫자를 입력하고, 소수점에는 마침표를 쓰세요.</translation></message>
<message><source>--{option} cannot be '{value}'. Give a whole number.</source><translation>--{option}에 '{value}' 값은 쓸 수 없습니다. 정수를 입력하세요.</translation></message>
<message><source>--{option} cannot be '{value}'. Give true or false.</source><translation>--{option}에 '{value}' 값은 쓸 수 없습니다. true 또는 false를 입력하세요.</translation></message>
<message><source>--{option} cannot be {value}. Give a multiple of {step}.</source><translation>--{option}에 {value} 값은 쓸 수 없습니다. {step}의 배수를 입력하세요.</translation></message>
<message><source>--overlap {overlap} is more than half of --window {window}. Lower it.</source><translation>--overlap 값({overlap})이 --window 값({window})의 절반을 넘습니다. 중첩을 줄이세요.</translation></message>
<message><source>{cause} See maptriage --help.</source><translation>{cause} maptriage --help 도움말을 참고하세요.</translation></message>
<message><source>No input was given. Name at least one raster.</source><translation>입력이 없습니다. 래스터를 하나 이상 지정하세요.</translation></message>
<message><source>{path} does not exist. Check the path.</source><translation>{path}이(가) 없습니다. 경로를 확인하세요.</translation></message>
<message><source>{path} cannot be read ({cause}). Check the path and its permissions.</source><translation>{path}을(를) 읽을 수 없습니다({cause}). 경로와 권한을 확인하세요.</translation></message>
<message><source>{path} cannot be written ({cause}). Choose a folder that you may write to and that has room.</source><translation>{path}에 쓸 수 없습니다({cause}). 쓰기 권한과 여유 공간이 있는 폴더를 선택하세요.</translation></message>
<message><source>{path} cannot be replaced, because it is open in a program or is protected. The old outputs are unchanged. Close it or remove its layer from QGIS, or choose another place.</source><translation>{path}이(가) 다른 프로그램에서 열려 있거나 보호되어 있어 교체할 수 없습니다. 기존 출력은 그대로입니다. 파일을 닫거나 QGIS에서 해당 레이어를 제거하거나, 다른 위치를 선택하세요.</translation></message>
<message><source>{path} cannot be replaced while the layer '{name}' is being edited. The old outputs are unchanged. Stop editing it, or choose another place.</source><translation>'{name}' 레이어를 편집하는 동안에는 {path}을(를) 교체할 수 없습니다. 기존 출력은 그대로입니다. 편집을 끝내거나 다른 위치를 선택하세요.</translation></message>
<message><source>{path} has {length} characters, and Windows leaves room for {limit}. Choose a folder with a shorter path, or have long paths enabled in Windows.</source><translation>{path}의 길이는 {length}자이지만 Windows에서는 {limit}자까지만 쓸 수 있습니다. 경로가 더 짧은 폴더를 선택하거나 Windows에서 긴 경로를 사용하도록 설정하세요.</translation></message>
<message><source>{folder} cannot be written to, so the results go to {other}. To choose another place, fill in 'Save in' under Options.</source><translation>{folder}에 쓸 수 없어 결과를 {other}에 저장합니다. 다른 위치를 쓰려면 '옵션'의 '저장 위치'를 지정하세요.</translation></message>
<message><source>{path} would take about {size} GB, and its disk has {free} GB free. Make room, choose another disk, or lower what is written with --extent or --measures.</source><translation>{path}에 약 {size} GB가 필요하지만 디스크의 여유 공간은 {free} GB입니다. 공간을 확보하거나, 다른 디스크를 선택하거나, --extent 또는 --measures 옵션으로 저장할 양을 줄이세요.</translation></message>
<message><source>The name of {path} is not valid UTF-8. Rename it.</source><translation>{path}의 이름이 올바른 UTF-8이 아닙니다. 이름을 바꾸세요.</translation></message>
<message><source>{path} exists, and was made from other input or settings or has been edited since. Choose another place, or replace it with --overwrite.</source><translation>{path}이(가) 이미 있으며, 다른 입력이나 설정으로 만들었거나 그 뒤에 편집된 것입니다. 다른 위치를 선택하거나 --overwrite 옵션으로 덮어쓰세요.</translation></message>
<message><source>{path} is also an input, and inputs are never changed. Choose another output.</source><translation>{path}은(는) 입력으로도 쓰이며, 입력은 절대 변경하지 않습니다. 다른 산출물 경로를 선택하세요.</translation></message>
<message><source>{path} is named for two outputs. Give each its own file.</source><translation>{path} 파일이 두 산출물에 지정되었습니다. 각각 다른 파일을 지정하세요.</translation></message>
<message><source>{path} must end in {suffix}, the format that MapTriage writes. Rename the output.</source><translation>{path}의 확장자는 MapTriage가 저장하는 형식인 {suffix}이어야 합니다. 산출물 이름을 바꾸세요.</translation></message>
<message><source>{path} has format version {found}, and this MapTriage reads up to {known}. Update MapTriage.</source><translation>{path}의 형식 버전은 {found}이지만, 이 MapTriage는 {known}까지만 읽을 수 있습니다. MapTriage를 업데이트하세요.</translation></message>
<message><source>{path} is not UTF-8 text. Name its encoding with --encoding, such as cp949 or cp1252, or save it as UTF-8 (in a spreadsheet: 'CSV UTF-8').</source><translation>{path} 파일은 UTF-8 텍스트가 아닙니다. --encoding 옵션으로 cp949, cp1252 같은 인코딩을 지정하거나, UTF-8로 저장하세요(스프레드시트에서는 'CSV UTF-8').</translation></message>
<message><source>--encoding cannot be '{value}'. Give the name of a text encoding, such as cp949, cp1252 or utf-16.</source><translation>--encoding 값으로 '{value}'을(를) 쓸 수 없습니다. cp949, cp1252, utf-16 같은 텍스트 인코딩 이름을 지정하세요.</translation></message>
<message><source>{path} is larger than the limit of {limit} MB for this kind of file. Check that it is the right one.</source><translation>{path} 파일이 이 파일 종류의 한도인 {limit} MB보다 큽니다. 올바른 파일인지 확인하세요.</translation></message>
<message><source>{path} has more than {limit} rows, which is the limit for this kind of table. Check that it is the right one.</source><translation>{path}의 행이 이 종류의 표에 허용되는 {limit}개를 넘습니다. 올바른 파일인지 확인하세요.</translation></message>
<message><source>{path} has no header row with the columns {columns}. Add one.</source><translation>{path}에 {columns} 열이 있는 머리글 행이 없습니다. 머리글 행을 추가하세요.</translation></message>
<message><source>{path} has the column '{column}' twice. Remove one.</source><translation>{path}에 '{column}' 열이 두 번 있습니다. 하나를 제거하세요.</translation></message>
<message><source>{path}, line {line}: there are more values than columns. Put quotes around any value that contains the separator.</source><translation>{path}, {line}행: 값이 열보다 많습니다. 구분자가 들어 있는 값은 따옴표로 묶으세요.</translation></message>
<message><source>{path} has a quotation mark that is never closed. Close or remove it.</source><translation>{path}에 닫히지 않은 따옴표가 있습니다. 따옴표를 닫거나 제거하세요.</translation></message>
<message><source>{path}, line {line}: '{value}' is not a class code. Use whole numbers from 0 to 65534. Other values of a polygon map go in the column field_values, and a fill value in --nodata.</source><translation>{path}, {line}행: '{value}' 값은 클래스 코드가 아닙니다. 0부터 65534까지의 정수를 사용하세요. 폴리곤 지도의 그 밖의 값은 field_values 열에, 채움 값은 --nodata에 적습니다.</translation></message>
<message><source>{path}, line {line}: the class needs a name of one line, without control characters.</source><translation>{path}, {line}행: 클래스에는 제어 문자가 없는 한 줄짜리 이름이 필요합니다.</translation></message>
<message><source>{path}, line {line}: '{value}' is not a colour. Write it like #1a9641.</source><translation>{path}, {line}행: '{value}' 값은 색상이 아닙니다. #1a9641 같은 형식으로 입력하세요.</translation></message>
<message><source>{path}, line {line}: background is '{value}'. Write yes or no.</source><translation>{path}, {line}행: background 값이 '{value}'입니다. yes 또는 no를 입력하세요.</translation></message>
<message><source>{path} lists '{value}' twice. Each code, alias and name belongs to one class.</source><translation>{path}에 '{value}' 값이 두 번 나옵니다. 코드, 별칭, 이름은 각각 한 클래스에만 속해야 합니다.</translation></message>
<message><source>{path} has {count} classes. A legend needs 2 to {limit}.</source><translation>{path}의 클래스는 {count}개입니다. 범례에는 2~{limit}개가 필요합니다.</translation></message>
<message><source>{path} marks several classes as background. Mark one at most.</source><translation>{path}에 여러 클래스가 배경으로 지정되어 있습니다. 배경은 하나까지만 지정하세요.</translation></message>
<message><source>{path} is not UTF-8 text, as its format requires. Save it with UTF-8 encoding.</source><translation>{path} 파일은 이 형식에 필요한 UTF-8 텍스트가 아닙니다. UTF-8 인코딩으로 저장하세요.</translation></message>
<message><source>{path} does not declare its text encoding, and is not UTF-8. Name the encoding with --encoding, such as cp949 or cp1252, or in a .cpg file beside it.</source><translation>{path} 파일에 텍스트 인코딩이 명시되어 있지 않고, UTF-8도 아닙니다. --encoding 옵션이나 같은 폴더의 .cpg 파일로 cp949, cp1252 같은 인코딩을 지정하세요.</translation></message>
<message><source>{path} has text that is not valid in the encoding {encoding}. Name the right one with --encoding.</source><translation>{path} 파일에 {encoding} 인코딩에 맞지 않는 텍스트가 있습니다. --encoding 옵션으로 올바른 인코딩을 지정하세요.</translation></message>
<message><source>{path} does not say which text encoding it has, so {encoding} is assumed, which gives '{example}'. If that is garbled, build the queue with --encoding.</source><translation>{path} 파일에 텍스트 인코딩이 명시되어 있지 않아 {encoding}(으)로 간주하며, 그 결과는 '{example}'입니다. 글자가 깨졌다면 --encoding 옵션을 주어 대기열을 만드세요.</translation></message>
<message><source>{path} gives its text encoding only as 'ANSI', and its text is not Western European. Name the encoding with --encoding, such as utf-8 or cp949, or in a .cpg file beside it.</source><translation>{path}의 텍스트 인코딩은 'ANSI'로만 표시되어 있고, 그 텍스트는 서유럽 문자가 아닙니다. --encoding에 utf-8이나 cp949 같은 인코딩을 지정하거나, 옆의 .cpg 파일에 적으세요.</translation></message>
<message><source>{path} declares UTF-8, but is read as {encoding}, which gives '{example}'. If that is garbled, leave --encoding out, or write the map as 'FILE|encoding=UTF-8'.</source><translation>{path}은(는) UTF-8로 선언되어 있지만 {encoding}(으)로 읽어 '{example}'이(가) 됩니다. 글자가 깨졌다면 --encoding을 빼거나, 지도를 'FILE|encoding=UTF-8' 형식으로 지정하세요.</translation></message>
<message><source>{path} is UTF-8 text, which --encoding {encoding} would garble. Leave the option out or, if another file needs it, save this one with a byte order mark (in a spreadsheet: 'CSV UTF-8').</source><translation>{path}은(는) UTF-8 텍스트여서 --encoding {encoding}(으)로 읽으면 글자가 깨집니다. 이 옵션을 빼세요. 다른 파일에 필요하다면 이 파일을 바이트 순서 표시(BOM)와 함께 저장하세요(스프레드시트에서는 'CSV UTF-8').</translation></message>
<message><source>{path} is a workbook (.xlsx, .xls or .ods) or another binary file, which is not read. Save the table as 'CSV UTF-8'.</source><translation>{path} 파일은 통합 문서(.xlsx, .xls, .ods)나 그 밖의 바이너리 파일이어서 읽지 않습니다. 표를 'CSV UTF-8'로 저장하세요.</translation></message>
<message><source>{path} is a {suffix} file, which is not read as a legend. Give a CSV with the columns code and name, or save the layer's style in QGIS as a .qml file.</source><translation>{path} 파일은 {suffix} 형식이어서 범례로 읽지 않습니다. code와 name 열이 있는 CSV를 주거나, QGIS에서 레이어 스타일을 .qml 파일로 저장하세요.</translation></message>
<message><source>{path} lists no classes. Give a paletted or categorised QGIS style, a colour map of exact values, a raster attribute table with names, or a CSV with the columns code and name.</source><translation>{path} 파일에 클래스가 없습니다. 팔레트 또는 분류 QGIS 스타일, 정확한 값의 색상표, 이름이 있는 래스터 속성 테이블, 또는 code와 name 열이 있는 CSV를 주세요.</translation></message>
<message><source>{path} has XML that cannot be read ({cause}). Save it again, or give another file with --legend.</source><translation>{path} 파일의 XML을 읽을 수 없습니다({cause}). 다시 저장하거나, --legend 옵션으로 다른 파일을 주세요.</translation></message>
<message><source>{path} is cut short or is no dBASE table. Copy it again, or give another file with --legend.</source><translation>{path} 파일이 잘렸거나 dBASE 테이블이 아닙니다. 다시 복사하거나, --legend 옵션으로 다른 파일을 주세요.</translation></message>
<message><source>{path}, line {line}: this is not a value followed by red, green and blue from 0 to 255. Correct it, or give another file with --legend.</source><translation>{path}, {line}행: 값 뒤에 0부터 255까지의 빨강, 초록, 파랑이 오는 형식이 아닙니다. 고치거나, --legend 옵션으로 다른 파일을 주세요.</translation></message>
<message><source>The attribute table of {path} marks no column as the pixel values, which could be '{column}' or the row numbers. Name that column Value, or give a CSV with --legend.</source><translation>{path}의 속성 테이블에 픽셀 값으로 표시된 열이 없어, '{column}' 열인지 행 번호인지 알 수 없습니다. 그 열의 이름을 Value로 바꾸거나, --legend 옵션으로 CSV를 주세요.</translation></message>
<message><source>The value {value} of {path} is taken to be a class. If it means no data, give --nodata={value}.</source><translation>{path}의 {value} 값을 클래스로 간주합니다. 데이터 없음을 뜻한다면 --nodata={value} 옵션을 주세요.</translation></message>
<message><source>{count} features of {path} are left out, because --nodata lists their value ({values}).</source><translation>{path}의 피처 {count}개는 값({values})이 --nodata 옵션에 있어 제외합니다.</translation></message>
<message><source>The values {values} of {path} are all read as the class '{name}'. To keep them apart, give a --legend that lists each in the column field_values.</source><translation>{path}의 값 {values}을(를) 모두 '{name}' 클래스로 읽습니다. 구분하려면 각 값을 field_values 열에 적은 범례를 --legend 옵션으로 주세요.</translation></message>
<message><source>These fields of {path} go one to one with {field}, and were changed with it in the corrected features: {fields}.</source><translation>{path}의 다음 필드는 {field} 필드와 일대일로 대응하므로, 수정된 피처에서 함께 바꾸었습니다: {fields}.</translation></message>
<message><source>These fields of {path} seem to depend on {field}, but corrected features keep their old values: {fields}. Check them in the corrected copy.</source><translation>{path}의 다음 필드는 {field} 필드에 따라 정해지는 것으로 보이지만, 수정된 피처에 이전 값이 남아 있습니다: {fields}. 수정된 사본에서 확인하세요.</translation></message>
<message><source>{path} is not a raster that can be opened, or its header is damaged. Give a GeoTIFF, PNG, JPEG or VRT.</source><translation>{path} 파일은 열 수 있는 래스터가 아니거나 헤더가 손상되었습니다. GeoTIFF, PNG, JPEG 또는 VRT를 지정하세요.</translation></message>
<message><source>{path} is cut short or damaged ({cause}). Copy or export it again.</source><translation>{path} 파일이 잘렸거나 손상되었습니다({cause}). 다시 복사하거나 내보내세요.</translation></message>
<message><source>{path} is {width} × {height} pixels. The limits are {side} pixels a side and {gigapixels} gigapixels. Cut it into sheets.</source><translation>{path}의 크기는 {width} × {height}픽셀입니다. 한도는 한 변 {side}픽셀, 전체 {gigapixels}기가픽셀입니다. 도엽으로 나누세요.</translation></message>
<message><source>{path} has {count} band(s) besides any alpha, and the model needs {needed}. Give a colour photo, or name the bands to use, as in --bands {example}.</source><translation>{path}의 밴드는 알파를 제외하고 {count}개이지만, 모델에는 {needed}개가 필요합니다. 컬러 영상을 지정하거나, --bands {example}처럼 사용할 밴드를 지정하세요.</translation></message>
<message><source>{path} has {count} band(s), so there is no band {band}. Correct --bands.</source><translation>{path}의 밴드는 {count}개이므로 {band}번 밴드는 없습니다. --bands 값을 고치세요.</translation></message>
<message><source>--bands names {count} band(s), and the model needs {needed}. Correct --bands.</source><translation>--bands에 지정한 밴드는 {count}개이지만, 모델에는 {needed}개가 필요합니다. --bands 값을 고치세요.</translation></message>
<message><source>{path} does not name the model's colours, so bands {bands} were used. Set --bands if that is wrong.</source><translation>{path}에 모델이 쓰는 색상의 이름이 없어 밴드 {bands}을(를) 사용했습니다. 맞지 않으면 --bands 값을 지정하세요.</translation></message>
<message><source>{share} of the values of {path} are negative, and count as black. Rescale it to start at 0.</source><translation>{path}의 값 중 {share}이(가) 음수여서 검은색으로 처리됩니다. 0부터 시작하도록 값을 변환하세요.</translation></message>
<message><source>{path} is placed by RPCs alone, so the results have no georeferencing. Warp it first, or map its layer in QGIS.</source><translation>{path}의 위치는 RPC로만 지정되어 있어 결과에 지리 참조가 없습니다. 먼저 워프하거나 QGIS에서 해당 레이어를 분류하세요.</translation></message>
<message><source>The georeferencing of {path} gives its pixels no area. Correct its world file or control points.</source><translation>{path}의 지리 참조로는 픽셀에 면적이 없습니다. 월드 파일이나 기준점을 바로잡으세요.</translation></message>
<message><source>Band {band} of {path} is tagged as alpha but looks like infrared, so it masks nothing. Set --alpha to say which it is.</source><translation>{path}의 {band}번 밴드는 알파로 태그되어 있지만 적외선으로 보이므로 마스크로 쓰지 않습니다. --alpha 옵션으로 어느 쪽인지 지정하세요.</translation></message>
<message><source>{path} is a result of MapTriage. Give the photo.</source><translation>{path} 파일은 MapTriage의 결과물입니다. 영상을 지정하세요.</translation></message>
<message><source>{path} holds {count} rasters. Export the one that you mean, or choose its layer in QGIS.</source><translation>{path}에 래스터가 {count}개 들어 있습니다. 원하는 래스터를 내보내거나 QGIS에서 해당 레이어를 선택하세요.</translation></message>
<message><source>--extent cannot be {value}. Give xmin,ymin,xmax,ymax, in this order.</source><translation>--extent에 {value} 값은 쓸 수 없습니다. xmin,ymin,xmax,ymax 순서로 입력하세요.</translation></message>
<message><source>{path} covers {bounds} (xmin,ymin,xmax,ymax), and none of that is in --extent or --mask. Check their order and CRS.</source><translation>{path}의 범위는 {bounds}(xmin,ymin,xmax,ymax)이며, --extent 또는 --mask 영역과 전혀 겹치지 않습니다. 좌표 순서와 좌표계를 확인하세요.</translation></message>
<message><source>{path} has more than {limit} polygons. Dissolve them.</source><translation>{path}의 폴리곤이 {limit}개를 넘습니다. 디졸브하세요.</translation></message>
<message><source>{path} has pixels of {found} m, and was resampled to the model's {model} m. Set --resolution to native to keep its grid.</source><translation>{path}의 픽셀 크기가 {found} m여서 모델의 {model} m로 리샘플링했습니다. 원래 격자를 유지하려면 --resolution 값을 native로 설정하세요.</translation></message>
<message><source>{path} has pixels of {found} m, far too coarse for a model of {model} m. Give a finer photo, or set --resolution.</source><translation>{path}의 픽셀 크기는 {found} m로, {model} m용 모델에 쓰기에는 해상도가 너무 낮습니다. 해상도가 더 높은 영상을 지정하거나 --resolution 값을 설정하세요.</translation></message>
<message><source>{path} has no CRS, so its pixel size is unknown. Assign one, or set --resolution to native.</source><translation>{path}에 좌표계가 없어 픽셀 크기를 알 수 없습니다. 좌표계를 지정하거나 --resolution 값을 native로 설정하세요.</translation></message>
<message><source>{path} has no CRS, so its pixels are taken to be of the model's {model} m.</source><translation>{path}에 좌표계가 없어 픽셀 크기를 모델과 같은 {model} m로 간주합니다.</translation></message>
<message><source>{path} has pixels of {found} m, and the model was made for {model} m. It is scored as it is, while segment would resample it.</source><translation>{path}의 픽셀 크기는 {found} m이지만 모델은 {model} m용입니다. segment에서는 리샘플링하지만, 평가는 그대로 진행합니다.</translation></message>
<message><source>{path} holds {dtype} values, which are no brightness. Give a photo with real numbers.</source><translation>{path}에 담긴 {dtype} 값은 밝기 값이 아닙니다. 실수 값으로 된 영상을 지정하세요.</translation></message>
<message><source>The bands of {path} have different data types. Convert them to one, or choose others with --bands.</source><translation>{path}의 밴드마다 데이터 유형이 다릅니다. 한 유형으로 변환하거나 --bands 옵션으로 다른 밴드를 선택하세요.</translation></message>
<message><source>{path} holds {dtype} values, and {value} is taken as full brightness. Set --max-value if that is wrong.</source><translation>{path}에 {dtype} 값이 담겨 있어 최대 밝기를 {value}(으)로 간주합니다. 맞지 않으면 --max-value 옵션을 설정하세요.</translation></message>
<message><source>{path} has no valid pixel. Check its nodata value, alpha band and mask, and --nodata.</source><translation>{path}에 유효한 픽셀이 없습니다. nodata 값, 알파 밴드, 마스크와 --nodata를 확인하세요.</translation></message>
<message><source>About {share} of {path} is a black or white collar that no mask marks, and is left out. If it is part of the picture, give --collar keep.</source><translation>{path}의 약 {share}는 마스크로 표시되지 않은 검은색 또는 흰색 테두리여서 제외합니다. 영상의 일부라면 --collar keep을 지정하세요.</translation></message>
<message><source>A large area at the edge of {path} has the one value {value}, and is taken as part of the picture. If it means no data, give --nodata {value}.</source><translation>{path} 가장자리의 넓은 영역이 모두 {value} 값이며, 영상의 일부로 봅니다. 데이터 없음을 뜻한다면 --nodata {value}을(를) 지정하세요.</translation></message>
<message><source>{count} photo(s), such as {path}, have a black or white collar that no mask marks. Its labels are left out. If it is part of the picture, give --collar keep.</source><translation>{path} 등 영상 {count}개에 마스크로 표시되지 않은 검은색 또는 흰색 테두리가 있어 그 부분의 라벨을 제외합니다. 영상의 일부라면 --collar keep을 지정하세요.</translation></message>
<message><source>{path} has no CRS, so the results have none, and areas are counted in pixels. Assign one, or put a .prj file beside its world file.</source><translation>{path}에 좌표계가 없어 결과에도 좌표계가 없고, 면적은 픽셀 수로 셉니다. 좌표계를 지정하거나 월드 파일 옆에 .prj 파일을 두세요.</translation></message>
<message><source>{path} has no CRS, so areas are counted in pixels. {prj} is not used, because it is not WKT, does not fit the coordinates, or has no world file with it. Correct it, or assign a CRS.</source><translation>{path}에 좌표계가 없어 면적을 픽셀 수로 셉니다. {prj}은(는) WKT가 아니거나, 좌표와 맞지 않거나, 월드 파일이 없어 사용하지 않습니다. 파일을 고치거나 좌표계를 지정하세요.</translation></message>
<message><source>{first} and {second} have the same name, so their results would be confused. Rename one.</source><translation>{first} 및 {second}의 이름이 같아 결과가 뒤섞일 수 있습니다. 하나의 이름을 바꾸세요.</translation></message>
<message><source>{path} is not on the pixel grid of {other}. Give rasters of the same size and position.</source><translation>{path}의 픽셀 격자가 {other}의 격자와 다릅니다. 크기와 위치가 같은 래스터를 지정하세요.</translation></message>
<message><source>{path} is not a class raster: it must hold class codes, or the legend's colours. Give the …_classes.tif or a label raster.</source><translation>{path} 파일은 클래스 래스터가 아닙니다. 클래스 코드나 범례의 색상이 담겨 있어야 합니다. …_classes.tif 파일이나 라벨 래스터를 지정하세요.</translation></message>
<message><source>{path} has the value {value}, which is not in the legend. Add it to the legend or, if it means no data, give --nodata {value}.</source><translation>{path}에 범례에 없는 값 {value}이(가) 있습니다. 범례에 추가하거나, 데이터 없음을 뜻한다면 --nodata {value}을(를) 지정하세요.</translation></message>
<message><source>{path} has the colour {value}, which no class of the legend has. Paint it in the legend's colours only or, if it means no data, give --nodata '{value}'.</source><translation>{path}에 범례의 어느 클래스에도 없는 색 {value}이(가) 있습니다. 범례의 색으로만 칠하거나, 데이터 없음을 뜻한다면 --nodata '{value}'을(를) 지정하세요.</translation></message>
<message><source>{path} has damaged MapTriage tags. Run segment again.</source><translation>{path}의 MapTriage 태그가 손상되었습니다. segment를 다시 실행하세요.</translation></message>
<message><source>{path} is not a model folder: it lacks {file}. Give a folder made by maptriage train, maptriage import-model or save_pretrained.</source><translation>{path}: {file} 파일이 없어 모델 폴더가 아닙니다. maptriage train, maptriage import-model 또는 save_pretrained로 만든 폴더를 지정하세요.</translation></message>
<message><source>{path} is not a valid model card ({cause}). Restore it, or train the model again.</source><translation>{path} 파일은 올바른 모델 카드가 아닙니다({cause}). 복원하거나 모델을 다시 학습하세요.</translation></message>
<message><source>{path} is damaged or does not fit its card ({cause}). Copy the whole model folder again.</source><translation>{path} 파일이 손상되었거나 모델 카드와 맞지 않습니다({cause}). 모델 폴더 전체를 다시 복사하세요.</translation></message>
<message><source>{architecture} cannot be built on '{backbone}' ({cause}). Check the backbone, the encoder depth and the decoder channels.</source><translation>'{backbone}' 백본으로는 {architecture} 모델을 만들 수 없습니다({cause}). 백본, 인코더 단계 수, 디코더 너비를 확인하세요.</translation></message>
<message><source>The pretrained weights of '{backbone}' could not be fetched ({cause}). Check the connection, choose another --backbone, or train with --no-pretrained.</source><translation>'{backbone}'의 사전 학습 가중치를 가져오지 못했습니다({cause}). 연결을 확인하거나, --backbone 값을 바꾸거나, --no-pretrained 옵션으로 학습하세요.</translation></message>
<message><source>The model {path} is not calibrated, so risk and expected errors may be too high or too low. Run maptriage calibrate.</source><translation>{path} 모델은 보정되지 않아 위험도와 예상 오류가 너무 높거나 낮을 수 있습니다. maptriage calibrate 명령을 실행하세요.</translation></message>
<message><source>{path} is not valid JSON ({cause}). Correct it, or copy it again.</source><translation>{path}: 올바른 JSON이 아닙니다({cause}). 고치거나 다시 복사하세요.</translation></message>
<message><source>{path} is not a class_mappings.json. It needs a dn_map with the code of each class index from 0, and may have a color_map for the same indices. Correct it, or give a legend CSV.</source><translation>{path}: class_mappings.json이 아닙니다. 0부터 시작하는 클래스 번호마다 코드를 적은 dn_map이 있어야 하고, 같은 번호의 color_map은 있어도 됩니다. 고치거나 범례 CSV를 지정하세요.</translation></message>
<message><source>{path} has the value '{value}'. Write codes as whole numbers from 0 to 65534, and colours as three whole numbers from 0 to 255.</source><translation>{path}에 '{value}' 값이 있습니다. 코드는 0에서 65534 사이의 정수로, 색은 0에서 255 사이의 정수 세 개로 쓰세요.</translation></message>
<message><source>{name} is no file or folder, and no hub id with one revision. Check the path, or write it like {example}.</source><translation>{name}: 파일이나 폴더가 아니며, 리비전이 하나인 허브 ID도 아닙니다. 경로를 확인하거나 {example}처럼 쓰세요.</translation></message>
<message><source>{name} could not be fetched from the hub ({cause}). Check the id, the revision and the connection. A private model needs HF_TOKEN.</source><translation>{name}: 허브에서 받지 못했습니다({cause}). ID와 리비전, 연결을 확인하세요. 비공개 모델에는 HF_TOKEN이 필요합니다.</translation></message>
<message><source>{path} is a MapTriage model already. Give it to --model as it is.</source><translation>{path}: 이미 MapTriage 모델입니다. 그대로 --model 에 지정하세요.</translation></message>
<message><source>{path} cannot be imported ({cause}). Give a segmentation model from save_pretrained, a state dict of one of the paper's networks, or a Deepness ONNX file.</source><translation>{path}: 가져올 수 없습니다({cause}). save_pretrained로 저장한 분할 모델, 논문에 쓰인 신경망의 state dict, 또는 Deepness ONNX 파일을 지정하세요.</translation></message>
<message><source>{path} holds more than tensors ({name}), and loading it could run code. Where you trust it, load it yourself and save only the model's state_dict().</source><translation>{path}에 텐서가 아닌 것({name})이 들어 있어, 불러오면 코드가 실행될 수 있습니다. 믿을 수 있는 파일이면 직접 불러와 모델의 state_dict()만 저장하세요.</translation></message>
<message><source>The weights in {path} do not fit the {architecture} that it describes ({cause}). Save the whole model again, best with save_pretrained.</source><translation>{path}의 가중치가 파일에 적힌 {architecture} 구조와 맞지 않습니다({cause}). 모델 전체를 다시 저장하세요. save_pretrained가 가장 좋습니다.</translation></message>
<message><source>{path} has {count} classes, and {model} has {needed}. Give the legend that it was trained with.</source><translation>{path}의 클래스는 {count}개이고 {model}의 클래스는 {needed}개입니다. 학습에 쓴 범례를 지정하세요.</translation></message>
<message><source>{path} cannot be run ({cause}). Export it again, with standard operators and one output of class probabilities for the input or its centre.</source><translation>{path}을(를) 실행할 수 없습니다({cause}). 표준 연산자만 쓰고, 입력 전체나 그 중앙의 클래스 확률을 출력 하나로 내도록 다시 내보내세요.</translation></message>
<message><source>{path} is an ONNX model, whose layers cannot be changed, so --{option} does not apply. Use the PyTorch model that it was exported from.</source><translation>{path}: 레이어를 바꿀 수 없는 ONNX 모델이어서 --{option} 옵션이 적용되지 않습니다. 내보내기 전의 PyTorch 모델을 쓰세요.</translation></message>
<message><source>{path} takes only pictures of {side} pixels. Train it with --crop-size {side}.</source><translation>{path}: {side}픽셀 영상만 받습니다. --crop-size {side} 옵션으로 학습하세요.</translation></message>
<message><source>{path} shows no dropout before its last layer in training. The MC passes add it at the rate {rate}, so their spread, as in bald and std, says less than for a model trained with it.</source><translation>{path}: 학습할 때 마지막 레이어 앞에 드롭아웃이 있었던 흔적이 없습니다. MC 패스가 {rate} 비율로 드롭아웃을 더하므로, bald와 std 같은 퍼짐 값은 드롭아웃으로 학습한 모델보다 의미가 적습니다.</translation></message>
<message><source>{path} does not state how its input was normalised. For pixels from 0 to 1, the mean {mean} and the deviation {std} are assumed. If training used others, correct them in the imported card.json.</source><translation>{path}에 입력 정규화 방법이 적혀 있지 않습니다. 0에서 1 사이의 픽셀에 대해 평균 {mean}, 표준편차 {std}(으)로 가정합니다. 학습 때의 값이 다르면 가져온 card.json에서 고치세요.</translation></message>
<message><source>{path} does not name its classes, so they are numbered from 0. To name them, run maptriage import-model with --legend.</source><translation>{path}에 클래스 이름이 없어 0부터 번호를 붙입니다. 이름을 붙이려면 maptriage import-model에 --legend 옵션을 주세요.</translation></message>
<message><source>The seg_thresh of {path} is '{value}', which is not between 0 and 1, so the likeliest class is taken. Correct the model's metadata.</source><translation>{path}의 seg_thresh '{value}'이(가) 0과 1 사이가 아니어서 확률이 가장 높은 클래스를 택합니다. 모델의 메타데이터를 고치세요.</translation></message>
<message><source>The outputs of {path} are not probabilities that sum to 1, so they are made into such. The likeliest class stays the same. Run maptriage calibrate before you rely on risk.</source><translation>{path}의 출력은 합이 1인 확률이 아니어서 그런 확률로 바꿉니다. 가장 유력한 클래스는 그대로입니다. 위험도를 믿기 전에 maptriage calibrate를 실행하세요.</translation></message>
<message><source>CUDA was asked for, but torch finds no usable GPU. Use --device cpu. maptriage doctor says why.</source><translation>CUDA를 요청했지만 torch가 사용할 수 있는 그래픽 카드를 찾지 못했습니다. --device cpu를 쓰세요. 원인은 maptriage doctor가 알려 줍니다.</translation></message>
<message><source>CUDA was asked for, but the GPU cannot be used ({cause}). Set --device to cpu. maptriage doctor says why.</source><translation>CUDA를 요청했지만 그래픽 카드를 사용할 수 없습니다({cause}). --device를 cpu로 설정하세요. 원인은 maptriage doctor가 알려 줍니다.</translation></message>
<message><source>The GPU cannot be used ({cause}), so the CPU does the work. maptriage doctor says why.</source><translation>그래픽 카드를 사용할 수 없어({cause}) CPU로 작업합니다. 원인은 maptriage doctor가 알려 줍니다.</translation></message>
<message><source>int8 is not used, and the network runs in {precision}. It serves for mapping with the starter model, a taught model, or a U-Net on a ResNet.</source><translation>int8을 쓰지 않고 신경망을 {precision}(으)로 실행합니다. int8은 기본 제공 모델, 가르친 모델 또는 ResNet 기반 U-Net으로 분류할 때 쓸 수 있습니다.</translation></message>
<message><source>In the middle of {path}, int8 changes the class of {share} of the pixels. It does not suit this model or photo, so leave --precision out.</source><translation>{path}의 가운데 부분에서 int8이 픽셀 {share}의 클래스를 바꿉니다. 이 모델이나 영상에는 맞지 않으니 --precision을 빼세요.</translation></message>
<message><source>int8 runs only on the CPU. Leave out --precision or --device.</source><translation>int8은 CPU에서만 실행됩니다. --precision 또는 --device를 빼세요.</translation></message>
<message><source>There is not enough memory. Lower --batch-size, or the size of the window or crop.</source><translation>메모리가 부족합니다. --batch-size 값이나 윈도 또는 크롭의 크기를 줄이세요.</translation></message>
<message><source>The measure {measure} needs MC passes. Raise --passes, or leave the measure out.</source><translation>{measure} 척도에는 MC 드롭아웃 반복이 필요합니다. --passes 값을 늘리거나 이 척도를 빼세요.</translation></message>
<message><source>{path} is a closed graph with no place for dropout, so mc_msp, mc_entropy, bald and std are missing. For those, import the model as its own library saved it.</source><translation>{path}: 드롭아웃을 넣을 수 없는 닫힌 그래프여서 mc_msp, mc_entropy, bald, std가 없습니다. 이 값이 필요하면 원래 라이브러리가 저장한 모델을 가져오세요.</translation></message>
<message><source>More than {limit} models were given. Average fewer.</source><translation>모델이 {limit}개를 넘습니다. 더 적은 수로 평균하세요.</translation></message>
<message><source>{path} has other class codes or names than {other}, so they cannot be averaged. Give models with one legend.</source><translation>{path}의 클래스 코드나 이름이 {other}의 것과 달라 평균할 수 없습니다. 범례가 같은 모델을 지정하세요.</translation></message>
<message><source>The cards of {path} and {other} differ in {field}, so they cannot be averaged. Give models that take the same input.</source><translation>{path} 및 {other}의 카드에서 {field} 값이 달라 평균할 수 없습니다. 같은 입력을 받는 모델을 지정하세요.</translation></message>
<message><source>The legend of {path} has no background class for --background-threshold to assign. Leave the option out.</source><translation>{path}의 범례에는 --background-threshold 옵션으로 부여할 배경 클래스가 없습니다. 이 옵션을 빼세요.</translation></message>
<message><source>{path} carries no legend. Give one with --legend.</source><translation>{path}에 범례가 없습니다. --legend 옵션으로 지정하세요.</translation></message>
<message><source>{path} has another legend than {other}. Build a queue for each.</source><translation>{path}의 범례가 {other}의 범례와 다릅니다. 대기열을 각각 만드세요.</translation></message>
<message><source>No uncertainty raster was found for {path}. Name it with --uncertainty, or rank with --policy boundary.</source><translation>{path}의 불확실성 래스터를 찾지 못했습니다. --uncertainty 옵션으로 지정하거나 --policy boundary 설정으로 순위를 매기세요.</translation></message>
<message><source>{path} belongs to none of the class rasters: it comes from another run. Give the uncertainty raster that was written with the classes.</source><translation>{path} 파일은 다른 실행에서 만든 것이어서 어느 클래스 래스터와도 맞지 않습니다. 클래스 래스터와 함께 저장된 불확실성 래스터를 지정하세요.</translation></message>
<message><source>{path} is not an uncertainty raster. Give the …_uncertainty.tif.</source><translation>{path} 파일은 불확실성 래스터가 아닙니다. …_uncertainty.tif 파일을 지정하세요.</translation></message>
<message><source>{path} has risk values outside 0 to 1. Scale them to probabilities.</source><translation>{path}에 0~1을 벗어난 위험도(risk) 값이 있습니다. 확률이 되도록 값의 범위를 조정하세요.</translation></message>
<message><source>{path} is not a MapTriage queue, or it is damaged. Give a file made by maptriage queue. If it is damaged, run the command that built it again; its decisions are kept.</source><translation>{path} 파일은 MapTriage 대기열이 아니거나 손상되었습니다. maptriage queue 명령으로 만든 파일을 지정하세요. 손상되었다면 그 대기열을 만든 명령을 다시 실행하세요. 판정은 그대로 유지됩니다.</translation></message>
<message><source>--{option} names {count} file(s) for {sheets} class raster(s). Give one for each, in the same order.</source><translation>클래스 래스터는 {sheets}개인데 --{option}에 지정한 파일은 {count}개입니다. 래스터마다 하나씩 같은 순서로 지정하세요.</translation></message>
<message><source>{path} has no band named {measure}. Run segment with that measure, or rank by another. Give another tool's confidence with --confidence.</source><translation>{path}에 이름이 {measure}인 밴드가 없습니다. 그 척도로 segment를 실행하거나 다른 척도로 순위를 매기세요. 다른 도구의 신뢰도는 --confidence로 지정하세요.</translation></message>
<message><source>{path} has no {measure} value for some mapped pixels. Give the uncertainty raster that covers the class raster.</source><translation>{path}에는 분류된 픽셀 일부의 {measure} 값이 없습니다. 클래스 래스터 전체를 덮는 불확실성 래스터를 지정하세요.</translation></message>
<message><source>{path} and {other} cannot share a queue, because only one has a known place on the ground. Assign the missing CRS, or build a queue for each.</source><translation>{path} 및 {other} 중 하나만 지상 위치를 알 수 있어 한 대기열에 넣을 수 없습니다. 빠진 좌표계를 지정하거나 대기열을 각각 만드세요.</translation></message>
<message><source>{path} cannot be placed in the CRS of {other}. Check both CRSs, or build a queue for each.</source><translation>{path}을(를) {other}의 좌표계에 배치할 수 없습니다. 두 좌표계를 확인하거나 대기열을 각각 만드세요.</translation></message>
<message><source>The queue would have {count} units, and the limit is {limit}. Raise --tile-size or --min-size, or build several queues.</source><translation>대기열의 검수 단위가 {count}개가 되어 한도인 {limit}개를 넘습니다. --tile-size 또는 --min-size 값을 늘리거나 대기열을 여러 개 만드세요.</translation></message>
<message><source>{path} has more than {limit} separate patches. Cut it into sheets, or smooth it.</source><translation>{path}에 서로 떨어진 조각이 {limit}개보다 많습니다. 도엽으로 나누거나 평활화하세요.</translation></message>
<message><source>{path} has more than {limit} features on the map. Build several queues.</source><translation>{path}에서 지도 위에 놓인 피처가 {limit}개를 넘습니다. 대기열을 여러 개 만드세요.</translation></message>
<message><source>{path} is not a vector file with polygons, or it is damaged. Give a GeoPackage, shapefile or GeoJSON.</source><translation>{path} 파일은 폴리곤이 있는 벡터 파일이 아니거나 손상되었습니다. GeoPackage, Shapefile 또는 GeoJSON을 지정하세요.</translation></message>
<message><source>{path} has the polygon layers {layers}. Name one, as in '{path}|layername={example}'.</source><translation>{path}에 폴리곤 레이어가 여러 개 있습니다: {layers}. '{path}|layername={example}'처럼 하나를 지정하세요.</translation></message>
<message><source>{path} has no CRS, so it is taken to have the map's.</source><translation>{path}에 좌표계가 없어 지도와 같은 좌표계로 간주합니다.</translation></message>
<message><source>No polygon of {path} lies on the map {other}. Check the CRS of both.</source><translation>{path}의 어느 폴리곤도 {other} 지도 위에 있지 않습니다. 양쪽의 좌표계를 확인하세요.</translation></message>
<message><source>{pixels} of the {mapped} mapped pixels lie in none of your polygons, and are not in the queue. The audit still covers them.</source><translation>분류된 픽셀 {mapped}개 중 {pixels}개는 어느 사용자 폴리곤에도 속하지 않아 대기열에서 빠집니다. 표본 검사에는 포함됩니다.</translation></message>
<message><source>'{value}' is not a class of the legend. Choose from: {names}.</source><translation>'{value}' 클래스는 범례에 없습니다. 다음 중에서 선택하세요: {names}.</translation></message>
<message><source>--class-weights cannot have '{value}'. Write a class and a weight of 0 or more, with a point for decimals, like Building=2.5.</source><translation>--class-weights에 '{value}' 값은 쓸 수 없습니다. Building=2.5처럼 클래스와 0 이상의 가중치를 입력하고, 소수점에는 마침표를 쓰세요.</translation></message>
<message><source>{path} has no background class, or none of it is mapped. Leave --audit-scope out.</source><translation>{path}에 배경 클래스가 없거나 배경으로 분류된 곳이 없습니다. --audit-scope 옵션을 빼세요.</translation></message>
<message><source>An audit of {count} points is too small to cover every class. Raise --audit to {needed} or more.</source><translation>표본점 {count}개로는 모든 클래스를 검사할 수 없습니다. --audit 값을 {needed} 이상으로 늘리세요.</translation></message>
<message><source>{path} has no uncertainty, so it is ranked by class boundaries. For a model's opinion on it, give --probability-raster.</source><translation>{path}에 불확실성이 없어 클래스 경계로 순위를 매깁니다. 모델의 의견을 쓰려면 --probability-raster 옵션을 주세요.</translation></message>
<message><source>{path} names no classes, so they are taken to be: {classes}. Give --legend if that is wrong, and --nodata if one of them, such as 0 or black, means no data.</source><translation>{path}에 클래스 이름이 없어 다음과 같이 간주합니다: {classes}. 틀렸다면 --legend를 지정하고, 0이나 검정처럼 데이터 없음을 뜻하는 값이 있으면 --nodata를 지정하세요.</translation></message>
<message><source>{path} has more than {limit} different values, so it is no class map. Give class codes, choose a raster's band with --class-band, or name a polygon map's field with --class-field.</source><translation>{path}에 서로 다른 값이 {limit}개보다 많아 클래스 지도가 아닙니다. 클래스 코드를 주거나, --class-band로 래스터의 밴드를 고르거나, --class-field로 폴리곤 지도의 필드를 지정하세요.</translation></message>
<message><source>{path} has the value {value}, and class codes are whole numbers from 0 to {limit}. If it means no data, give --nodata {value}. Give probabilities with --probability-raster.</source><translation>{path}에 값 {value}이(가) 있지만 클래스 코드는 0부터 {limit}까지의 정수입니다. 데이터 없음을 뜻한다면 --nodata {value}을(를) 지정하세요. 확률은 --probability-raster로 지정하세요.</translation></message>
<message><source>{path} has the fields: {fields}. Name the one with the class in --class-field.</source><translation>{path}의 필드: {fields}. 클래스가 든 필드를 --class-field 옵션으로 지정하세요.</translation></message>
<message><source>{path} has no polygon with a class. Check the layer and --class-field.</source><translation>{path}에 클래스가 있는 폴리곤이 없습니다. 레이어와 --class-field 옵션을 확인하세요.</translation></message>
<message><source>{path} is a raster and {other} has polygons, and a queue takes one kind of map. Build a queue for each, or give the polygons with --units.</source><translation>{path}에는 래스터가, {other}에는 폴리곤이 들어 있는데 대기열 하나는 한 종류의 지도만 받습니다. 대기열을 따로 만들거나 폴리곤을 --units 옵션으로 주세요.</translation></message>
<message><source>{count} of the {total} features of {path} are not in the queue: they have no class, lie outside the rasters or under another feature, or hold no pixel's centre.</source><translation>{path}의 피처 {total}개 중 {count}개가 대기열에 없습니다. 클래스가 없거나, 래스터 밖 또는 다른 피처 아래에 있거나, 픽셀 중심을 하나도 포함하지 않습니다.</translation></message>
<message><source>{path} does not hold probabilities. Give a raster with a band for each class, as segment --probabilities writes it.</source><translation>{path}에 든 값은 확률이 아닙니다. segment --probabilities 결과처럼 클래스마다 밴드가 하나인 래스터를 지정하세요.</translation></message>
<message><source>{path} has one band, in which {value} is taken as certainty. Scale it to run from 0 to 1 if that is wrong.</source><translation>{path}의 밴드는 하나이며 {value} 값을 확률 1로 간주합니다. 틀리면 0에서 1 사이로 변환하세요.</translation></message>
<message><source>{path} holds probabilities, which give no {measure}. Set --measure to msp or entropy, or leave --policy out.</source><translation>{path}에 든 확률로는 {measure} 값을 구할 수 없습니다. --measure 옵션을 msp나 entropy로 하거나 --policy 옵션을 빼세요.</translation></message>
<message><source>{path} cannot be used with a polygon map, probabilities or confidence. Leave --uncertainty out.</source><translation>{path}은(는) 폴리곤 지도, 확률 또는 신뢰도와 함께 쓸 수 없습니다. --uncertainty를 빼세요.</translation></message>
<message><source>{path} and {other} have no mapped place in common. Check the CRS and the nodata of both.</source><translation>{path} 및 {other}에 함께 분류된 곳이 없습니다. 두 파일의 좌표계와 nodata를 확인하세요.</translation></message>
<message><source>{path} and {other} cannot be matched by place, as one has no georeferencing. Give one --probability-raster for each class raster, in the same order.</source><translation>{path} 및 {other} 중 하나에 지리 참조가 없어 위치로 맞출 수 없습니다. 클래스 래스터마다 --probability-raster 옵션을 같은 순서로 하나씩 주세요.</translation></message>
<message><source>{path} lies on none of the maps, and is not used.</source><translation>{path}: 어느 지도와도 겹치지 않아 쓰지 않습니다.</translation></message>
<message><source>{share} of {path} has no probabilities or confidence. No errors are expected there, so it comes last in the queue. The audit still covers it.</source><translation>{path}의 {share}에 확률이나 신뢰도가 없습니다. 그곳에는 오류가 없다고 보므로 대기열의 마지막에 옵니다. 표본 검사에는 여전히 포함됩니다.</translation></message>
<message><source>{other} disagrees with {share} of {path}. Check that their classes are paired rightly, and that the model suits this place.</source><translation>{other}의 의견이 {path}의 {share}에서 어긋납니다. 클래스가 바르게 대응되었는지, 모델이 이 지역에 맞는지 확인하세요.</translation></message>
<message><source>{path} has the classes {names}, and {other} has {others}. Pair them with --legend-map, a CSV with the columns map and model.</source><translation>{path}의 클래스는 {names}이고 {other}의 클래스는 {others}입니다. map과 model 열이 있는 CSV를 --legend-map 옵션으로 주어 대응시키세요.</translation></message>
<message><source>The classes of {path} are paired with those of {other} as: {pairs}. Give --legend-map if that is wrong.</source><translation>{path}의 클래스를 {other}의 클래스와 다음과 같이 대응시킵니다: {pairs}. 틀리면 --legend-map 옵션을 주세요.</translation></message>
<message><source>{other} has no class for these of {path}: {names}. No errors are expected in them, so they come last in the queue. Pair them with --legend-map.</source><translation>{other}에는 {path}의 다음 클래스에 해당하는 것이 없습니다: {names}. 이 클래스는 예상 오류가 없어 대기열의 맨 뒤에 옵니다. --legend-map 옵션으로 대응시키세요.</translation></message>
<message><source>{path} pairs the map's classes with a model's, and no probabilities were given. Add --probability-raster.</source><translation>{path}: 지도의 클래스를 모델의 클래스에 대응시키는 표인데 확률이 지정되지 않았습니다. --probability-raster 옵션을 추가하세요.</translation></message>
<message><source>{path} pairs no classes. Add a row for each class of the map, with the model's class.</source><translation>{path}에 대응된 클래스가 없습니다. 지도의 클래스마다 모델의 클래스를 적은 행을 추가하세요.</translation></message>
<message><source>{path}, line {line}: '{value}' is no class. In that column, choose from: {names}.</source><translation>{path}, {line}행: '{value}' 값은 클래스가 아닙니다. 그 열에는 다음 중에서 고르세요: {names}.</translation></message>
<message><source>{path}, line {line}: '{value}' could count the bands from 0 or from 1. Write the band's name, such as {example}.</source><translation>{path}, {line}행: '{value}' 값이 밴드를 0부터 센 것인지 1부터 센 것인지 알 수 없습니다. {example}처럼 밴드 이름을 쓰세요.</translation></message>
<message><source>The codes of {path} could count the {count} probability bands from 0 or from 1. Give --legend with a row for each band, or --legend-map.</source><translation>{path}의 코드가 확률 밴드 {count}개를 0부터 센 것인지 1부터 센 것인지 알 수 없습니다. 밴드마다 한 행인 범례를 --legend 옵션으로 주거나 --legend-map 옵션을 주세요.</translation></message>
<message><source>{count} features of {path} were split. The new pieces have new feature ids and the same attributes, so an id field of your own now has repeats.</source><translation>{path}의 피처 {count}개가 나뉘었습니다. 새 조각은 피처 ID만 새로 받고 속성은 같으므로, 따로 둔 ID 필드에는 중복이 생깁니다.</translation></message>
<message><source>{path}, the polygon map that {queue} was built on, is not there. Move it back, or name it with --classes.</source><translation>{queue} 대기열을 만들 때 쓴 폴리곤 지도 {path} 파일이 없습니다. 제자리로 옮기거나 --classes 옵션으로 지정하세요.</translation></message>
<message><source>The outlines or classes of {path} are not those that {queue} was built on. Name the original with --classes, or write only rasters with --no-polygons.</source><translation>{path}의 외곽선이나 클래스가 {queue} 대기열을 만들 때와 다릅니다. 원본을 --classes 옵션으로 지정하거나, --no-polygons 옵션으로 래스터만 쓰세요.</translation></message>
<message><source>The corrected copy of {path} keeps its outlines, so --simplify is not used.</source><translation>{path}의 수정본은 외곽선을 그대로 유지하므로 --simplify 옵션을 쓰지 않습니다.</translation></message>
<message><source>--nodata cannot be '{value}'. Give numbers such as 0 or -9999, nan, black, white or #rrggbb.</source><translation>--nodata는 '{value}'일 수 없습니다. 0이나 -9999 같은 숫자, nan, black, white 또는 #rrggbb를 지정하세요.</translation></message>
<message><source>{path} has the value {value}, which is no class, so those places are left out. Add it to the legend if it is a class, or give --nodata {value} to confirm.</source><translation>{path}에 클래스가 아닌 값 {value}이(가) 있어 그 부분을 제외합니다. 클래스라면 범례에 추가하고, 아니라면 --nodata {value}(으)로 확인하세요.</translation></message>
<message><source>{path} has the nodata value {value}, which is read as the class {name}. If those pixels have no data, give --nodata {value}.</source><translation>{path}의 nodata 값 {value}을(를) 클래스 {name}(으)로 읽습니다. 그 픽셀에 데이터가 없다면 --nodata {value}을(를) 지정하세요.</translation></message>
<message><source>The palette of {path} gives its values other colours than the legend does. The values are read as the legend's codes. To have the colours read, save it as an RGB picture.</source><translation>{path}의 팔레트는 값에 범례와 다른 색을 줍니다. 값은 범례의 코드로 읽습니다. 색으로 읽게 하려면 RGB 그림으로 저장하세요.</translation></message>
<message><source>The values of {path} are not the legend's codes, so its classes are read from the colours of its palette. If that is wrong, add its values to the legend as aliases, or name its fill with --nodata.</source><translation>{path}의 값이 범례의 코드가 아니어서 팔레트의 색으로 클래스를 읽습니다. 틀렸다면 그 값을 범례에 별칭으로 추가하거나 --nodata로 채움 값을 지정하세요.</translation></message>
<message><source>{path} has aliases in place of the legend's codes, so the corrected map will have the codes: {pairs}.</source><translation>{path}에는 범례의 코드 대신 별칭이 있어, 수정된 지도는 다음 코드를 갖게 됩니다: {pairs}.</translation></message>
<message><source>{path} has the bands: {bands}. Name the one with the classes in --class-band, or give probabilities with --probability-raster.</source><translation>{path}의 밴드: {bands}. 클래스가 있는 밴드를 --class-band로 지정하거나, 확률은 --probability-raster로 지정하세요.</translation></message>
<message><source>{path} has {count} band(s), so there is no band {band}. Correct the band's number.</source><translation>{path}에는 밴드가 {count}개뿐이어서 {band}번 밴드가 없습니다. 밴드 번호를 고치세요.</translation></message>
<message><source>Band {band} of {path} is taken to hold the classes. Set --class-band if that is wrong.</source><translation>{path}의 {band}번 밴드에 클래스가 있다고 간주합니다. 틀렸다면 --class-band를 지정하세요.</translation></message>
<message><source>The three bands of {path} are taken as a picture with a colour for each class. If each band is a map, name one with --class-band.</source><translation>{path}의 세 밴드를 클래스마다 색이 하나인 그림으로 간주합니다. 각 밴드가 지도라면 --class-band로 하나를 지정하세요.</translation></message>
<message><source>{path} is not a class raster, so it has no class band. Leave --class-band out.</source><translation>{path}은(는) 클래스 래스터가 아니어서 클래스 밴드가 없습니다. --class-band를 빼세요.</translation></message>
<message><source>{path} could hold classes or probabilities. Give --class-band 1 for classes, or give it with --probability-raster, or with --confidence beside its map.</source><translation>{path}은(는) 클래스일 수도 확률일 수도 있습니다. 클래스라면 --class-band 1을 지정하고, 아니라면 --probability-raster로, 또는 지도와 함께 --confidence로 지정하세요.</translation></message>
<message><source>{path} has many finely graded values, so it is read as the probability of one class. If it holds classes, give --class-band 1.</source><translation>{path}에 촘촘히 변하는 값이 많아 한 클래스의 확률로 읽습니다. 클래스라면 --class-band 1을 지정하세요.</translation></message>
<message><source>{path} has only {count} different whole values, so it looks like a class map. Give it as the map. If it does hold probabilities or confidence, scale it to run from 0 to 1.</source><translation>{path}에는 서로 다른 정수 값이 {count}개뿐이어서 클래스 지도로 보입니다. 지도로 지정하세요. 확률이나 신뢰도가 맞다면 0부터 1까지로 변환하세요.</translation></message>
<message><source>{path} has one band that looks like the confidence in the mapped class. Give it with --confidence. If it is the probability of one class, name its band after that class.</source><translation>{path}의 밴드 하나가 지도 클래스의 신뢰도로 보입니다. --confidence로 지정하세요. 한 클래스의 확률이라면 밴드 이름을 그 클래스로 하세요.</translation></message>
<message><source>The bands of {path} sum to anything from {least} to {most}, so each pixel is divided by its sum. Check that no class is missing and that every band holds probabilities.</source><translation>{path}의 밴드 합이 {least}부터 {most}까지여서 각 픽셀을 그 합으로 나눕니다. 빠진 클래스가 없는지, 모든 밴드가 확률인지 확인하세요.</translation></message>
<message><source>{path} is the confidence of a map, and needs that map and no probabilities. Give the map, and either --confidence or --probability-raster.</source><translation>{path}은(는) 지도의 신뢰도이므로 그 지도가 필요하고 확률과 함께 쓸 수 없습니다. 지도와 함께 --confidence와 --probability-raster 중 하나만 지정하세요.</translation></message>
<message><source>{path} has the bands: {bands}. Name the one with the confidence, as in --confidence '{path}|band=2'.</source><translation>{path}의 밴드: {bands}. --confidence '{path}|band=2'처럼 신뢰도가 있는 밴드를 지정하세요.</translation></message>
<message><source>{path} holds classes or a result of MapTriage, and no confidence. Give the classifier's confidence raster, or MapTriage's own with --uncertainty.</source><translation>{path}에는 신뢰도가 아니라 클래스나 MapTriage의 결과가 있습니다. 분류기의 신뢰도 래스터를 지정하거나, MapTriage의 것은 --uncertainty로 지정하세요.</translation></message>
<message><source>Band {band} of {path} is taken as the confidence in the mapped class. Give --confidence if that is wrong.</source><translation>{path}의 {band}번 밴드를 지도 클래스의 신뢰도로 간주합니다. 틀렸다면 --confidence를 지정하세요.</translation></message>
<message><source>In the confidence raster {path}, {value} is taken as certainty. Scale it to run from 0 to 1 if that is wrong.</source><translation>신뢰도 래스터 {path}에서 {value}을(를) 완전한 확신으로 간주합니다. 틀렸다면 0부터 1까지로 변환하세요.</translation></message>
<message><source>{path} has the value {value}, which is no confidence. If it means no data, give --nodata {value}. Otherwise scale the raster to run from 0 to 1.</source><translation>{path}에 신뢰도가 아닌 값 {value}이(가) 있습니다. 데이터 없음을 뜻한다면 --nodata {value}을(를) 지정하세요. 아니라면 래스터를 0부터 1까지로 변환하세요.</translation></message>
<message><source>The {property} of {path} has changed since {queue} was built. Restore it, name the original with --classes, or build a new queue with --carry.</source><translation>{queue}을(를) 만든 뒤 {path}의 {property}이(가) 바뀌었습니다. 되돌리거나, --classes로 원본을 지정하거나, --carry로 새 대기열을 만드세요.</translation></message>
<message><source>The code {value} does not fit the original's pixel type {old}, so {path} is written as {new}.</source><translation>코드 {value}이(가) 원본의 픽셀 형식 {old}에 맞지 않아 {path}을(를) {new}(으)로 씁니다.</translation></message>
<message><source>Some pixels of {path} were given the code {value}, which also means no data there. Give that class another code, or remove the nodata value before you use the map.</source><translation>{path}의 일부 픽셀에 준 코드 {value}은(는) 그곳에서 데이터 없음도 뜻합니다. 그 클래스에 다른 코드를 주거나, 지도를 쓰기 전에 nodata 값을 없애세요.</translation></message>
<message><source>'{value}' cannot be a reviewer's name. Give 1 to {limit} printable characters.</source><translation>'{value}'은(는) 검수자 이름으로 쓸 수 없습니다. 표시 가능한 문자 1~{limit}자로 입력하세요.</translation></message>
<message><source>{path} has no unit {value}. Give a unit_id of its layer queue.</source><translation>{path}에 {value}번 검수 단위가 없습니다. queue 레이어의 unit_id를 지정하세요.</translation></message>
<message><source>{path} has no audit point {value}. Give a point_id of its layer audit.</source><translation>{path}에 {value}번 표본점이 없습니다. audit 레이어의 point_id를 지정하세요.</translation></message>
<message><source>'{value}' is not a verdict. Choose from: {choices}.</source><translation>'{value}' 값은 판정이 아닙니다. 다음 중에서 선택하세요: {choices}.</translation></message>
<message><source>A decision cannot take {value} seconds. Give 0 or more.</source><translation>결정에 걸린 시간은 {value}초일 수 없습니다. 0 이상을 입력하세요.</translation></message>
<message><source>A note has at most {limit} characters. Shorten it.</source><translation>메모는 {limit}자까지 쓸 수 있습니다. 내용을 줄이세요.</translation></message>
<message><source>The units of {path} are not the map's objects. Draw the object, or get its shape from object_at.</source><translation>{path}의 검수 단위는 지도의 객체가 아닙니다. 객체를 직접 그리거나 object_at 함수로 도형을 가져오세요.</translation></message>
<message><source>The unit {value} of {path} is no part of a polygon map's feature, so it has no attributes. Build the queue on the polygons, with --unit polygon.</source><translation>{path}의 검수 단위 {value}은(는) 폴리곤 지도의 피처에 속하지 않아 속성이 없습니다. --unit polygon으로 폴리곤에서 대기열을 만드세요.</translation></message>
<message><source>{path} has no feature {value} any more. Put back the map that the queue was built on.</source><translation>{path}에 피처 {value}이(가) 더 이상 없습니다. 대기열을 만들 때 쓴 지도를 되돌려 놓으세요.</translation></message>
<message><source>This Python cannot read the map's attributes. Edit them in the dock, or use the Python in which maptriage is installed.</source><translation>이 Python에서는 지도의 속성을 읽을 수 없습니다. 검수 창에서 편집하거나 maptriage가 설치된 Python을 쓰세요.</translation></message>
<message><source>The map has no field '{value}'. Choose from: {choices}.</source><translation>지도에 '{value}' 필드가 없습니다. 다음 중에서 고르세요: {choices}.</translation></message>
<message><source>The field {field} holds the class, or a type that cannot be edited here. To change a feature's class, relabel it.</source><translation>{field} 필드는 클래스를 담고 있거나 여기서 편집할 수 없는 유형입니다. 피처의 클래스를 바꾸려면 클래스를 다시 지정하세요.</translation></message>
<message><source>The field {field} may not be empty. Give it a value.</source><translation>{field} 필드는 비워 둘 수 없습니다. 값을 입력하세요.</translation></message>
<message><source>'{value}' does not fit the field {field}. Give a whole number.</source><translation>'{value}'은(는) {field} 필드에 맞지 않습니다. 정수를 입력하세요.</translation></message>
<message><source>'{value}' does not fit the field {field}. Give a number, with a point for decimals.</source><translation>'{value}'은(는) {field} 필드에 맞지 않습니다. 수를 입력하세요. 소수점에는 마침표를 씁니다.</translation></message>
<message><source>'{value}' does not fit the field {field}. Give true or false.</source><translation>'{value}'은(는) {field} 필드에 맞지 않습니다. true 또는 false를 입력하세요.</translation></message>
<message><source>'{value}' does not fit the field {field}. Give plain text.</source><translation>'{value}'은(는) {field} 필드에 맞지 않습니다. 일반 텍스트를 입력하세요.</translation></message>
<message><source>'{value}' does not fit the field {field}. Write it like {example}.</source><translation>'{value}'은(는) {field} 필드에 맞지 않습니다. {example} 형식으로 입력하세요.</translation></message>
<message><source>The field {field} holds at most {limit} characters. Shorten the text.</source><translation>{field} 필드에는 최대 {limit}자까지 들어갑니다. 글을 줄이세요.</translation></message>
<message><source>{value} does not fit the field {field}. Give a number between {low} and {high}.</source><translation>{value}은(는) {field} 필드에 맞지 않습니다. {low}에서 {high} 사이의 수를 입력하세요.</translation></message>
<message><source>'{value}' is not a value of the field {field}. Choose from: {choices}.</source><translation>'{value}'은(는) {field} 필드에 쓸 수 있는 값이 아닙니다. 다음 중에서 고르세요: {choices}.</translation></message>
<message><source>The map of {path} has no class at {x}, {y}. Give a point on it, in the queue's CRS.</source><translation>{path}의 지도에는 {x}, {y} 위치에 클래스가 없습니다. 지도 위의 점을 대기열의 좌표계로 지정하세요.</translation></message>
<message><source>The sheets of {path} have no georeferencing, so coordinates do not tell them apart. Name the unit.</source><translation>{path}의 도엽에는 지리 참조 정보가 없어 좌표로 도엽을 구별할 수 없습니다. 검수 단위를 지정하세요.</translation></message>
<message><source>The decision was not saved in {path} ({cause}). Earlier ones are safe. Check the folder's place, permissions and free space, then decide again.</source><translation>결정을 {path}에 저장하지 못했습니다({cause}). 이전 결정은 안전하게 보관되어 있습니다. 폴더의 위치, 권한, 여유 공간을 확인한 뒤 다시 결정하세요.</translation></message>
<message><source>{path} cannot be read as a journal ({cause}). Restore it from a backup, or run queue again with --carry and this queue's path, which takes over what can be read. An empty file may be deleted if its reviewer never saved a decision.</source><translation>{path} 파일을 검수 기록으로 읽을 수 없습니다({cause}). 백업에서 복원하거나, --carry에 이 대기열의 경로를 주어 queue를 다시 실행하면 읽을 수 있는 내용을 넘겨받습니다. 검수자가 결정을 저장한 적이 없다면 빈 파일은 삭제해도 됩니다.</translation></message>
<message><source>{path} holds decisions on another queue. Put that queue back, or move the journal beside it, together with its -journal file if it has one. If that queue is lost, run the command that built it again.</source><translation>{path} 파일에는 다른 대기열의 결정이 들어 있습니다. 그 대기열을 되돌려 놓거나, 검수 기록을 그 대기열 옆으로 옮기세요. -journal 파일이 있으면 함께 옮기세요. 그 대기열을 잃어버렸다면 그것을 만든 명령을 다시 실행하세요.</translation></message>
<message><source>{path} is not a class raster that {queue} was built on, or it has been changed since. Name the original with --classes.</source><translation>{path} 파일은 {queue} 대기열을 만들 때 사용한 클래스 래스터가 아니거나 그 뒤에 변경되었습니다. --classes 옵션으로 원본을 지정하세요.</translation></message>
<message><source>{path}, which {queue} was built on, is not there. Move it back, or name it with --classes.</source><translation>{queue} 대기열을 만들 때 사용한 {path} 파일이 없습니다. 원래 위치로 옮기거나 --classes 옵션으로 지정하세요.</translation></message>
<message><source>Reviewers disagree in {count} place(s). The later correction applies. The report lists them.</source><translation>{count}곳에서 검수자의 의견이 다릅니다. 나중에 한 수정이 적용됩니다. 해당 위치는 보고서에 나와 있습니다.</translation></message>
<message><source>{count} correction(s) lie on no sheet of {path}, and change nothing. Check their CRS.</source><translation>수정 사항 {count}건은 {path}의 어느 도엽에도 놓이지 않아 아무것도 바꾸지 않습니다. 좌표계를 확인하세요.</translation></message>
<message><source>Undo, redo, revoke, restore and exclusive work on saved decisions. Call them outside the batch.</source><translation>undo, redo, revoke, restore, exclusive는 저장된 결정에만 적용됩니다. batch 밖에서 호출하세요.</translation></message>
<message><source>The labels match the sheets neither by place nor by name, so they were paired in order: {pairs}.</source><translation>라벨이 위치로도 이름으로도 도엽과 일치하지 않아 순서대로 짝지었습니다: {pairs}.</translation></message>
<message><source>The reference classes {names} in {path} are no mapped class or stratum, so their points count as errors. Check the spelling, and leave the reference empty where unsure.</source><translation>{path}의 참조 클래스({names})가 분류된 클래스에도 층에도 없어 해당 표본점은 오류로 집계됩니다. 철자를 확인하고, 모르는 경우에는 reference 열을 비워 두세요.</translation></message>
<message><source>The photo of {path} is unknown or missing, and a dataset needs it. Name it with --image.</source><translation>데이터셋에 필요한 {path}의 영상을 알 수 없거나 찾을 수 없습니다. --image 옵션으로 지정하세요.</translation></message>
<message><source>No unit of {path} is correct or corrected yet, so there is no dataset. Review some first.</source><translation>{path}에 판정이 “맞음” 또는 “수정됨”인 검수 단위가 아직 없어 데이터셋을 만들 수 없습니다. 먼저 일부를 검수하세요.</translation></message>
<message><source>The reviewed units fit in one chip, so the dataset has no validation part. Review more.</source><translation>검수한 단위가 영상 조각 하나에 모두 들어가므로 데이터셋에 검증 파티션이 없습니다. 더 검수하세요.</translation></message>
<message><source>--reference names {count} file(s) for {sheets} class raster(s). Give one for each.</source><translation>클래스 래스터는 {sheets}개인데 --reference에 지정한 파일은 {count}개입니다. 래스터마다 하나씩 지정하세요.</translation></message>
<message><source>{path} has no labelled pixel on the map. Check its nodata value.</source><translation>{path}에는 지도 위에 라벨이 있는 픽셀이 없습니다. NoData 값을 확인하세요.</translation></message>
<message><source>{path}, line {line}: '{value}' is not a count. Write a plain number, 0 or more.</source><translation>{path}, {line}행: '{value}' 값은 개수가 아닙니다. 0 이상의 숫자만 입력하세요.</translation></message>
<message><source>{path}, line {line}: '{value}' could have decimals or thousands. Write it without separators.</source><translation>{path}, {line}행: '{value}'의 구분 기호가 소수점인지 천 단위 기호인지 알 수 없습니다. 구분 기호 없이 입력하세요.</translation></message>
<message><source>{path}, line {line}: {column} is empty. Fill it in.</source><translation>{path}, {line}행: {column} 열이 비어 있습니다. 값을 입력하세요.</translation></message>
<message><source>{path}, line {line}: the stratum '{value}' is listed twice. Remove one.</source><translation>{path}, {line}행: '{value}' 층이 두 번 나옵니다. 하나를 제거하세요.</translation></message>
<message><source>{path}, line {line}: the stratum '{value}' is not in {other}. Add it, or correct its spelling.</source><translation>{path}, {line}행: '{value}' 층이 {other}에 없습니다. 추가하거나 철자를 고치세요.</translation></message>
<message><source>{path} has more points in '{value}' than the stratum has pixels. Give its size in pixels.</source><translation>{path}에서 '{value}' 층의 표본점이 그 층의 픽셀보다 많습니다. 층의 크기를 픽셀 수로 입력하세요.</translation></message>
<message><source>The strata {names} have no sure answer. The intervals of overall accuracy and area allow for anything there, and the classes' accuracies leave them out.</source><translation>{names} 층에는 확실한 응답이 없습니다. 전체 정확도와 면적의 신뢰구간은 이 층의 모든 가능성을 고려하며, 클래스별 정확도에서는 이 층을 제외합니다.</translation></message>
<message><source>{path} has no point with a reference class. Add the answers.</source><translation>{path}에 참조 클래스가 있는 표본점이 없습니다. 응답을 추가하세요.</translation></message>
<message><source>{path} has more than {points} points or {classes} classes. Check that it is the right file.</source><translation>{path}의 표본점이 {points}개를 넘거나 클래스가 {classes}개를 넘습니다. 올바른 파일인지 확인하세요.</translation></message>
<message><source>The shape is not a polygon or multipolygon in WKB. Draw an area, with straight edges.</source><translation>도형이 WKB 형식의 폴리곤이나 멀티폴리곤이 아닙니다. 직선 변으로 이루어진 영역을 그리세요.</translation></message>
<message><source>The queue names no photo for {path}, and Fix similar needs it. Build the queue with --image.</source><translation>대기열에 {path}의 영상이 지정되어 있지 않은데, 비슷한 곳 수정에는 영상이 필요합니다. --image 옵션으로 대기열을 만드세요.</translation></message>
<message><source>The view is too large to see what would change. Zoom in.</source><translation>화면 범위가 너무 넓어 무엇이 바뀔지 볼 수 없습니다. 확대하세요.</translation></message>
<message><source>{path} was not made from a photo by a MapTriage model, so there is no model to build on. Run teach with this queue as the samples instead.</source><translation>{path}은(는) MapTriage 모델이 영상에서 만든 지도가 아니므로 바탕으로 삼을 모델이 없습니다. 대신 이 대기열을 샘플로 하여 teach를 실행하세요.</translation></message>
<message><source>The model that made the map of {path} is neither the starter nor in a folder nearby. Locate it.</source><translation>{path}의 지도를 만든 모델이 기본 제공 모델도 아니고 가까운 폴더에도 없습니다. 위치를 지정하세요.</translation></message>
<message><source>{path} is never replaced, because the review decisions in {journal} depend on it. Choose another output, or name the queue with --carry to take its decisions over.</source><translation>{journal}의 검수 결정이 {path} 파일에 의존하므로 이 파일은 교체하지 않습니다. 다른 출력 위치를 선택하거나, --carry 옵션으로 그 대기열을 지정하여 결정을 이어받으세요.</translation></message>
<message><source>A point must be two finite numbers, x and y, in the queue's CRS.</source><translation>점은 대기열 좌표계의 유한한 두 수 x와 y여야 합니다.</translation></message>
<message><source>The box must be four finite numbers, left, bottom, right and top, with an area that holds the point.</source><translation>상자는 유한한 네 수(왼쪽, 아래, 오른쪽, 위)여야 하며, 그 영역 안에 점이 있어야 합니다.</translation></message>
<message><source>An outline takes at most {limit} points. Give fewer.</source><translation>윤곽선 하나에는 점을 최대 {limit}개까지 쓸 수 있습니다. 점을 줄이세요.</translation></message>
<message><source>The box or the points reach too far for one outline. Keep them within {limit} pixels of the click, or draw the shape.</source><translation>상자나 점이 윤곽선 하나로 담기에는 너무 멉니다. 클릭한 곳에서 {limit}픽셀 안에 두거나 도형을 직접 그리세요.</translation></message>
<message><source>{count} photo(s) were given for {sheets} sheet(s). Give one for each sheet, in the queue's order.</source><translation>도엽 {sheets}개에 영상 {count}개를 지정했습니다. 대기열의 순서대로 도엽마다 하나씩 지정하세요.</translation></message>
<message><source>The queue names no photo for {path}, so a click selects the map's object. Build the queue with --image.</source><translation>대기열에 {path}의 영상이 없어서 클릭하면 지도의 객체가 선택됩니다. --image를 지정해 대기열을 만드세요.</translation></message>
<message><source>SAM cannot be used from {name} ({cause}). Outlines are grown over similar pixels instead. Check MAPTRIAGE_SAM, or delete that folder and download SAM again.</source><translation>{name}의 SAM을 사용할 수 없습니다({cause}). 대신 비슷한 픽셀을 따라 윤곽선을 찾습니다. MAPTRIAGE_SAM을 확인하거나, 그 폴더를 지우고 SAM을 다시 다운로드하세요.</translation></message>
<message><source>SAM could not be downloaded from {name} ({cause}). Outlines are grown over similar pixels instead. Check the connection, or set MAPTRIAGE_SAM to a folder that holds the model.</source><translation>{name}에서 SAM을 다운로드하지 못했습니다({cause}). 대신 비슷한 픽셀을 따라 윤곽선을 찾습니다. 연결을 확인하거나, MAPTRIAGE_SAM을 모델이 있는 폴더로 설정하세요.</translation></message>
<message><source>SAM is turned off, because MAPTRIAGE_SAM is “off”.</source><translation>MAPTRIAGE_SAM이 “off”여서 SAM이 꺼져 있습니다.</translation></message>
<message><source>{path} cannot be opened now ({cause}). Leave it where it is, check that you may read it and that no other program has locked it, then try again.</source><translation>지금은 {path} 파일을 열 수 없습니다({cause}). 파일을 그대로 두고, 읽기 권한이 있는지와 다른 프로그램이 잠그지 않았는지 확인한 뒤 다시 시도하세요.</translation></message>
<message><source>{path} has a decision of the kind '{kind}', which this release does not know. Update MapTriage.</source><translation>{path}에 이 릴리스가 알지 못하는 '{kind}' 종류의 결정이 있습니다. MapTriage를 업데이트하세요.</translation></message>
<message><source>No decisions of {names} were found beside {path}, which assigns work to them. If they have begun, copy their journals into its folder.</source><translation>{path}에서 작업을 배정받은 {names}의 결정을 그 폴더에서 찾지 못했습니다. 이미 시작했다면 해당 검수 기록을 그 폴더에 복사하세요.</translation></message>
<message><source>{path} looks like a journal of this queue, but its decisions are left out because of its name. Give it a name like {name}.</source><translation>{path} 파일은 이 대기열의 검수 기록으로 보이지만, 이름 때문에 그 결정이 제외됩니다. {name} 같은 이름으로 바꾸세요.</translation></message>
<message><source>{path} has been replaced by another queue since it was opened, so it takes no more decisions. Open it again.</source><translation>{path} 파일이 열린 뒤에 다른 대기열로 교체되어 더 이상 결정을 받지 않습니다. 다시 여세요.</translation></message>
<message><source>'{value}' is not the origin of a correction. Choose from: {choices}.</source><translation>'{value}'은(는) 수정의 출처가 아닙니다. 다음 중에서 고르세요: {choices}.</translation></message>
<message><source>'{value}' is not a kind of event. Choose from: {choices}.</source><translation>'{value}'은(는) 이벤트의 종류가 아닙니다. 다음 중에서 고르세요: {choices}.</translation></message>
<message><source>The event's values cannot be saved as JSON ({cause}). Give text, finite numbers, lists and objects.</source><translation>이벤트의 값을 JSON으로 저장할 수 없습니다({cause}). 문자열, 유한한 수, 목록, 객체만 쓰세요.</translation></message>
<message><source>{path} has no sheet at position {value}. Give 0 to {limit}.</source><translation>{path}에는 {value}번 위치의 도엽이 없습니다. 0에서 {limit} 사이로 지정하세요.</translation></message>
<message><source>Someone else is changing the review of {path}, and has not finished. Try again in a moment.</source><translation>다른 사람이 {path}의 검수를 변경하는 중입니다. 잠시 후 다시 시도하세요.</translation></message>
<message><source>No journal of {path} has a decision with the id '{value}'. Give the decision_id of a row from decisions().</source><translation>{path}의 어느 검수 기록에도 ID가 '{value}'인 결정이 없습니다. decisions()가 돌려준 행의 decision_id를 지정하세요.</translation></message>
<message><source>The decision {value} was undone by {name}, so it is not in effect. Only their redo brings it back.</source><translation>결정 {value}은(는) {name} 님이 실행 취소하여 적용되지 않습니다. 본인이 다시 실행해야만 되살릴 수 있습니다.</translation></message>
<message><source>The decision {value} was already revoked by {name}. Restore it to put it in effect again.</source><translation>결정 {value}은(는) {name} 님이 이미 철회했습니다. 다시 적용하려면 복원하세요.</translation></message>
<message><source>The decision {value} is not revoked, so there is nothing to restore.</source><translation>결정 {value}은(는) 철회되지 않았으므로 복원할 것이 없습니다.</translation></message>
<message><source>Added audit points cannot be taken back, since the sample could then be drawn again until it passes. Add them outside any group.</source><translation>추가한 표본점은 되돌릴 수 없습니다. 되돌릴 수 있으면 합격할 때까지 표본을 다시 뽑을 수 있기 때문입니다. 그룹 밖에서 추가하세요.</translation></message>
<message><source>The journals of {path} have {count} decision(s) at audit points that were added in a journal that is not here. They are kept, but the answers do not count. Copy the journal of whoever added the points into the queue's folder. If it is lost, revoke those decisions.</source><translation>{path}의 검수 기록에, 여기에 없는 검수 기록에서 추가된 표본점에 대한 결정이 {count}건 있습니다. 결정은 보존되지만 그 판독은 집계되지 않습니다. 표본점을 추가한 사람의 검수 기록을 대기열 폴더에 복사하세요. 잃어버렸다면 그 결정들을 철회하세요.</translation></message>
<message><source>--assign {value} shares the units among named people. Name them with --reviewers.</source><translation>--assign {value} 옵션은 지정한 사람들에게 검수 단위를 나눕니다. --reviewers로 이름을 지정하세요.</translation></message>
<message><source>{name} is named as a reviewer and as an auditor, but an auditor edits nothing. Keep the name in one of --reviewers and --auditors.</source><translation>{name} 님이 검수자와 표본 검사자로 모두 지정되었지만 표본 검사자는 수정하지 않습니다. --reviewers와 --auditors 중 한 곳에만 이름을 남기세요.</translation></message>
<message><source>There are too few sheets for everyone, so these people get no units: {names}. Use --assign block to divide the sheets.</source><translation>도엽이 부족하여 다음 사람은 검수 단위를 받지 못합니다: {names}. 도엽을 나누려면 --assign block을 쓰세요.</translation></message>
<message><source>Nobody is named. Give a person's name with --{option}.</source><translation>지정한 사람이 없습니다. --{option} 옵션으로 이름을 지정하세요.</translation></message>
<message><source>--share and --count both say how much to move. Give one of them.</source><translation>--share와 --count는 둘 다 넘길 양을 정합니다. 하나만 지정하세요.</translation></message>
<message><source>Nobody called '{name}' has a share or a decision in this review. Choose from: {names}.</source><translation>이 검수에 '{name}' 이름으로 배정된 몫이나 결정이 없습니다. 다음 중에서 선택하세요: {names}.</translation></message>
<message><source>'{name}' is new to this review, whose people are: {names}. Correct the spelling, or add --new to take on a new colleague.</source><translation>'{name}' 이름은 이 검수에 처음 나옵니다. 현재 인원: {names}. 철자를 고치거나, 새 동료를 넣으려면 --new를 추가하세요.</translation></message>
<message><source>The queue has no sheet called '{name}'. Choose from: {names}.</source><translation>대기열에 '{name}' 도엽이 없습니다. 다음 중에서 선택하세요: {names}.</translation></message>
<message><source>The items are {name}'s already. Name someone else with --to.</source><translation>이미 {name} 님의 항목입니다. --to로 다른 사람을 지정하세요.</translation></message>
<message><source>{name} is an auditor, and gets no units. Name a reviewer with --to, or move only audit points.</source><translation>{name} 님은 표본 검사자이므로 검수 단위를 받지 않습니다. --to로 검수자를 지정하거나 표본점만 넘기세요.</translation></message>
<message><source>{name} edits the map, and this queue keeps its audit points for auditors. Name an auditor with --to, or move only units.</source><translation>{name} 님은 지도를 수정하는 사람이며, 이 대기열의 표본점은 표본 검사자만 맡습니다. --to로 표본 검사자를 지정하거나 검수 단위만 넘기세요.</translation></message>
<message><source>No open item matches, so nothing was moved. Check the person and the sheets. Items that are decided must be reopened first.</source><translation>조건에 맞는 남은 항목이 없어 아무것도 넘기지 않았습니다. 사람과 도엽을 확인하세요. 이미 결정한 항목은 먼저 다시 열어야 합니다.</translation></message>
<message><source>--count asks for {count} items, but only {available} open ones match. Give a smaller number.</source><translation>--count로 항목 {count}개를 요청했지만 조건에 맞는 남은 항목은 {available}개뿐입니다. 더 작은 수를 지정하세요.</translation></message>
<message><source>No decision of {name} matches, so nothing was reopened. Check the sheets and what to reopen. Another lead may have reopened them already.</source><translation>조건에 맞는 {name} 님의 결정이 없어 아무것도 다시 열지 않았습니다. 도엽과 다시 열 대상을 확인하세요. 다른 팀장이 이미 다시 열었을 수도 있습니다.</translation></message>
<message><source>There is no such change to take back. Check the name, and whether another lead has taken it back already.</source><translation>취소할 변경이 없습니다. 이름이 맞는지, 다른 팀장이 이미 취소하지 않았는지 확인하세요.</translation></message>
<message><source>This item has been settled or decided again since you read it, so nothing was saved. Look at it again.</source><translation>읽은 뒤에 이 항목이 처리되었거나 다시 결정되어 아무것도 저장하지 않았습니다. 다시 살펴보세요.</translation></message>
<message><source>Nothing was done, because a job is running. Try again when it has ended.</source><translation>다른 작업이 실행 중이어서 아무것도 하지 않았습니다. 끝난 뒤에 다시 시도하세요.</translation></message>
<message><source>'{name}' has no decision on this item. Choose from: {names}.</source><translation>이 항목에는 '{name}' 님의 결정이 없습니다. 다음 중에서 선택하세요: {names}.</translation></message>
<message><source>An item is settled in one way. Give either whose decision to keep, a verdict on a unit, or a class.</source><translation>항목은 한 가지 방법으로만 처리합니다. 채택할 결정, 검수 단위의 판정, 클래스 중 하나만 지정하세요.</translation></message>
<message><source>A conflict cannot stay as it is. Say whose decision to keep, or give your own.</source><translation>의견 충돌은 그대로 둘 수 없습니다. 누구의 결정을 채택할지 정하거나 직접 결정하세요.</translation></message>
<message><source>Overlapping work is settled by keeping one of its two decisions. Say whose.</source><translation>겹치는 작업은 두 결정 중 하나를 채택하여 처리합니다. 누구의 결정인지 지정하세요.</translation></message>
<message><source>Worth a look: {name} called {passed} of {count} units correct, where a careful review would be expected to find errors in about {expected}. Check a few of them.</source><translation>확인해 볼 만합니다: {name} 님이 검수 단위 {count}개 중 {passed}개를 ‘맞음’으로 판정했습니다. 꼼꼼히 검수하면 약 {expected}개에서 오류가 나올 것으로 예상됩니다. 몇 개를 확인해 보세요.</translation></message>
<message><source>Worth a look: {name} called {passed} of {count} units correct at about {seconds} s each, where a careful review would be expected to find errors in about {expected}. Check a few of them.</source><translation>확인해 볼 만합니다: {name} 님이 검수 단위 {count}개 중 {passed}개를 하나에 약 {seconds}초씩 보고 ‘맞음’으로 판정했습니다. 꼼꼼히 검수하면 약 {expected}개에서 오류가 나올 것으로 예상됩니다. 몇 개를 확인해 보세요.</translation></message>
<message><source>Worth a look: at {contradictions} of {count} audit points in units that {name} called correct, the auditor saw another class than the map's. Check a few of those units.</source><translation>확인해 볼 만합니다: {name} 님이 ‘맞음’으로 판정한 검수 단위의 표본점 {count}개 중 {contradictions}개에서 표본 검사자가 지도와 다른 클래스를 보았습니다. 그 검수 단위 몇 개를 확인해 보세요.</translation></message>
<message><source>{path} was written by another job while this one ran, and was not replaced. Choose another output, or run this job again.</source><translation>이 작업이 실행되는 동안 다른 작업이 {path}을(를) 기록했으므로 덮어쓰지 않았습니다. 다른 출력을 선택하거나 이 작업을 다시 실행하세요.</translation></message>
<message><source>{path} is missing or damaged, and its journals cannot be shown to fit the new queue. Build it from the same map and options as before, or name it with --carry to take its corrections over.</source><translation>{path}이(가) 없거나 손상되었고, 그 저널이 새 대기열에 맞는지 확인할 수 없습니다. 이전과 같은 지도와 옵션으로 만들거나, --carry로 지정하여 수정 사항을 이어받으세요.</translation></message>
<message><source>{path} equals a queue that was lost, so that queue's {count} decision(s) apply again.</source><translation>{path}은(는) 유실된 대기열과 같으므로 그 대기열의 결정 {count}개가 다시 적용됩니다.</translation></message>
<message><source>{path} is lost, and its journals do not record how it was built. Every decision fits the new queue, so all were kept. If the map, the units or --seed differed, the verdicts and audit answers are wrong.</source><translation>{path}이(가) 유실되었고, 그 저널에는 대기열을 만든 방법이 기록되어 있지 않습니다. 모든 결정이 새 대기열에 맞으므로 모두 유지했습니다. 지도, 단위 또는 --seed가 달랐다면 판정과 표본점 응답이 잘못된 것입니다.</translation></message>
<message><source>{path} is neither a queue nor a journal, and no journal beside it is named for it. Give --carry the old queue or one of its journals.</source><translation>{path}은(는) 대기열도 저널도 아니며, 그 이름을 딴 저널도 옆에 없습니다. --carry에 이전 대기열이나 그 저널 하나를 지정하세요.</translation></message>
<message><source>The journals that are named for {path} belong to several queues. Give --carry one of the journals.</source><translation>{path}의 이름을 딴 저널들이 여러 대기열에 속합니다. --carry에 저널 하나를 지정하세요.</translation></message>
<message><source>{path} is a simulated review, whose decisions no person made. Give --carry a real one.</source><translation>{path}은(는) 사람이 결정하지 않은 모의 검수입니다. --carry에 실제 검수를 지정하세요.</translation></message>
<message><source>{path} got a new decision while it was being carried over. Close that review, and run this job again.</source><translation>이어받는 동안 {path}에 새 결정이 기록되었습니다. 그 검수를 닫고 이 작업을 다시 실행하세요.</translation></message>
<message><source>The review {path} is not on the ground that {other} covers. Check --carry. If that queue is lost, build the new one in the CRS that it had.</source><translation>검수 {path}은(는) {other}이(가) 덮는 지역에 있지 않습니다. --carry를 확인하세요. 그 대기열이 유실되었다면 새 대기열을 이전과 같은 좌표계로 만드세요.</translation></message>
<message><source>The decisions of {path} use classes that the new legend lacks: {names}. Give the legend classes of these names, or list the old codes as aliases.</source><translation>{path}의 결정이 새 범례에 없는 클래스를 사용합니다: {names}. 범례에 이 이름의 클래스를 넣거나 이전 코드를 aliases에 적으세요.</translation></message>
<message><source>Classes of {path} were matched with others of the new legend: {pairs}. Check that they mean the same.</source><translation>{path}의 클래스를 새 범례의 다른 클래스와 짝지었습니다: {pairs}. 뜻이 같은지 확인하세요.</translation></message>
<message><source>The CRS or the legend of {path} is unknown, so its corrections keep their coordinates and class codes. Check some of them on the new map.</source><translation>{path}의 좌표계나 범례를 알 수 없어 수정 사항의 좌표와 클래스 코드를 그대로 유지합니다. 새 지도에서 몇 개를 확인하세요.</translation></message>
<message><source>{count} correction(s) of {path} lie outside the new map, and stay only in the old journals.</source><translation>{path}의 수정 사항 {count}건은 새 지도 밖에 있어 이전 저널에만 남습니다.</translation></message>
<message><source>{count} correction(s) of {path} were limited to a class and changed no pixel of the old map. They stay only in the old journals.</source><translation>{path}의 수정 사항 {count}건은 한 클래스로 제한되어 이전 지도의 픽셀을 바꾸지 않았습니다. 이전 저널에만 남습니다.</translation></message>
<message><source>{count} correction(s) of {path} are limited to a class, and the old map is not there to show what they changed. They now change that class on the new map. Check them.</source><translation>{path}의 수정 사항 {count}건은 한 클래스로 제한되어 있는데, 이전 지도가 없어 무엇을 바꾸었는지 알 수 없습니다. 이제 새 지도에서 그 클래스를 바꿉니다. 확인하세요.</translation></message>
<message><source>The verdicts on {count} unit(s) of {path} were not carried over, because the new queue is not known to have those units with the same pixels. {kept} were. Review the open units again.</source><translation>새 대기열에 같은 픽셀의 같은 단위가 있는지 확인되지 않아 {path}의 단위 {count}개에 대한 판정을 이어받지 않았습니다. {kept}개는 이어받았습니다. 남은 단위를 다시 검수하세요.</translation></message>
<message><source>The answers at {count} audit point(s) of {path} were not carried over, because they are not known to be part of the new map's sample. {kept} were. Answer the open points.</source><translation>새 지도의 표본에 속하는지 확인되지 않아 {path}의 표본점 {count}개의 응답을 이어받지 않았습니다. {kept}개는 이어받았습니다. 남은 표본점에 응답하세요.</translation></message>
<message><source>{count} attribute edit(s) of {path} were not carried over, because no unit of the new queue belongs to a feature with the same id at the same place. They stay in the old journals.</source><translation>{path}의 속성 편집 {count}건은 새 대기열에 같은 위치, 같은 ID의 피처에 속한 검수 단위가 없어 이어받지 못했습니다. 이전 검수 기록에는 남아 있습니다.</translation></message>
<message><source>The assignments of {path} were not carried over. The new queue is divided only as --reviewers says.</source><translation>{path}의 배정은 이어받지 않았습니다. 새 대기열은 --reviewers에 따라서만 나뉩니다.</translation></message>
<message><source>{path} has no journal of {names}. If they have reviewed, put their journals beside it and run this job again.</source><translation>{path}에 {names}의 저널이 없습니다. 검수한 적이 있다면 저널을 그 옆에 두고 이 작업을 다시 실행하세요.</translation></message>
<message><source>{path} is damaged ({cause}), and only {count} row(s) of it can be read. Ask its reviewer to check their work.</source><translation>{path}이(가) 손상되어({cause}) {count}개 행만 읽을 수 있습니다. 해당 검수자에게 작업을 확인하도록 요청하세요.</translation></message>
<message><source>The old files of {path} were in the way. They are kept unchanged, under the name {other}.</source><translation>{path}의 이전 파일이 같은 자리에 있었습니다. {other}(이)라는 이름으로 그대로 보관했습니다.</translation></message>
<message><source>No photo was given to check the map against. Name one or more with --image.</source><translation>지도를 점검할 영상이 없습니다. --image로 하나 이상 지정하세요.</translation></message>
<message><source>{path} holds probabilities, and not a map of classes. Give a class raster or a polygon layer, or rank these probabilities with the command queue.</source><translation>{path}에는 클래스 지도가 아니라 확률이 들어 있습니다. 클래스 래스터나 폴리곤 레이어를 지정하거나, queue 명령으로 이 확률의 순위를 매기세요.</translation></message>
<message><source>{path} pairs the map's classes with a model's, and no model was given. Add --model.</source><translation>{path} 파일은 지도의 클래스를 모델의 클래스와 대응시키지만 모델이 지정되지 않았습니다. --model을 추가하세요.</translation></message>
<message><source>{path} has only the class {name} on the photos, so nothing shows what another class looks like. Add --model, or --gaps class if the ground without a class is something else.</source><translation>{path}에는 영상 범위 안에 {name} 클래스만 있어 다른 클래스가 어떻게 보이는지 알 수 없습니다. --model을 추가하거나, 클래스가 없는 곳이 다른 것이라면 --gaps class를 추가하세요.</translation></message>
<message><source>{path} has no object of {pixels} pixels or more on the photos. Lower --min-change, or give a finer photo.</source><translation>{path}에는 영상 범위 안에 {pixels}픽셀 이상인 객체가 없습니다. --min-change를 낮추거나 해상도가 더 높은 영상을 지정하세요.</translation></message>
<message><source>{other} has no class for these of {path}: {names}. They are checked without its opinion. Pair them with --legend-map.</source><translation>{other}에는 {path}의 다음 클래스에 해당하는 클래스가 없습니다: {names}. 이 클래스는 모델의 의견 없이 점검합니다. --legend-map으로 대응시키세요.</translation></message>
<message><source>{path} and {other} cannot be matched by place, as one has no georeferencing. Give one photo of the same size for each map, in the same order.</source><translation>{path}, {other} 중 하나에 좌표 정보가 없어 위치로 짝지을 수 없습니다. 지도마다 크기가 같은 영상을 같은 순서로 하나씩 지정하세요.</translation></message>
<message><source>{path} shows no part of the map, and is not used.</source><translation>{path} 영상은 지도와 겹치지 않아 사용하지 않습니다.</translation></message>
<message><source>No photo shows {path}, so it has no suspected changes. The audit still covers it.</source><translation>{path} 지도와 겹치는 영상이 없어 변화 의심 지역이 없습니다. 표본 검사에는 여전히 포함됩니다.</translation></message>
<message><source>The photos under {path} differ in their CRS or their bands. All are checked, but the dock shows only {other}. Add the others to the QGIS project to see them.</source><translation>{path} 아래의 영상들은 좌표계나 밴드가 서로 다릅니다. 모두 점검에 쓰지만 패널에는 {other}만 표시됩니다. 나머지를 보려면 QGIS 프로젝트에 추가하세요.</translation></message>
<message><source>The photos have no data for {share} of {path}, so no changes are suspected there. The audit still covers it.</source><translation>{path}의 {share}에는 영상 자료가 없어 그곳의 변화는 찾지 않습니다. 표본 검사에는 여전히 포함됩니다.</translation></message>
<message><source>{count} of the {total} features of {path} lie outside the photos. They are neither checked nor audited.</source><translation>{path}의 피처 {total}개 중 {count}개가 영상 밖에 있습니다. 이 피처는 점검과 표본 검사에서 모두 빠집니다.</translation></message>
<message><source>{count} of the {total} features of {path} have no class or no area. They are not checked.</source><translation>{path}의 피처 {total}개 중 {count}개는 클래스가 없거나 면적이 없습니다. 이 피처는 점검하지 않습니다.</translation></message>
<message><source>The polygons of {path} do not cover the ground, so the ground between them is checked and audited as the class {name}. If it was simply not mapped, use --gaps unmapped.</source><translation>{path}의 폴리곤이 지표를 모두 덮지 않으므로 폴리곤 사이를 {name} 클래스로 보고 점검과 표본 검사를 합니다. 단순히 작성하지 않은 곳이라면 --gaps unmapped를 사용하세요.</translation></message>
<message><source>The photo does not tell these classes apart: {names}. No change from one to the other is suspected, so check them from another source. The audit still covers them.</source><translation>다음 클래스는 영상으로 구별되지 않습니다: {names}. 이 클래스 사이의 변화는 찾지 않으므로 다른 자료로 확인하세요. 표본 검사에는 여전히 포함됩니다.</translation></message>
<message><source>The class {name} has no look of its own in the photo, so no change from it or to it is suspected. Check it from another source. The audit still covers it.</source><translation>{name} 클래스는 영상에서 고유한 모습이 없어, 이 클래스에서 또는 이 클래스로 바뀐 곳은 찾지 않습니다. 다른 자료로 확인하세요. 표본 검사에는 여전히 포함됩니다.</translation></message>
<message><source>The map has too few objects of these classes to learn what they look like: {names}. Look at those objects yourself, or add --model.</source><translation>지도에 다음 클래스의 객체가 너무 적어 그 모습을 배울 수 없습니다: {names}. 해당 객체를 직접 확인하거나 --model을 추가하세요.</translation></message>
<message><source>{path} lies about {pixels} pixels off the photo. It would fit if it were moved by {east} {unit} to the east and {north} {unit} to the north. The check allowed for that, and its outlines fit the map. Check the georeferencing of both.</source><translation>{path} 지도가 영상에서 약 {pixels}픽셀 어긋나 있습니다. 동쪽으로 {east} {unit}, 북쪽으로 {north} {unit} 옮기면 맞습니다. 점검은 이를 감안했으며 윤곽은 지도에 맞춰져 있습니다. 두 자료의 좌표 정보를 확인하세요.</translation></message>
<message><source>No change is suspected in {path}. The queue holds the objects that the photo confirms least, and the audit measures the map's accuracy.</source><translation>{path}에서 변화가 의심되는 곳이 없습니다. 대기열에는 영상으로 가장 덜 확인되는 객체가 들어 있으며, 표본 검사로 지도의 정확도를 측정합니다.</translation></message>
<message><source>{field} cannot be both the id field and the area field. Name two fields.</source><translation>{field} 필드를 ID 필드와 면적 필드로 함께 쓸 수 없습니다. 서로 다른 두 필드를 지정하세요.</translation></message>
<message><source>--{option} applies to the polygons, which are turned off. Leave out one of the two.</source><translation>--{option} 옵션은 폴리곤에 적용되는데 폴리곤 출력이 꺼져 있습니다. 둘 중 하나를 빼세요.</translation></message>
<message><source>{path} has no field '{field}' for --{option}. Its fields are: {fields}.</source><translation>{path}에 --{option} 옵션으로 지정한 '{field}' 필드가 없습니다. 있는 필드: {fields}.</translation></message>
<message><source>The field {field} of {path} cannot be used for --{option}, because of its type or because it holds the class. Name another field.</source><translation>{path}의 {field} 필드는 유형이 맞지 않거나 클래스를 담고 있어 --{option} 옵션에 쓸 수 없습니다. 다른 필드를 지정하세요.</translation></message>
<message><source>'{field}' cannot be the name of a new field for --{option}. Choose another name.</source><translation>'{field}'은(는) --{option} 옵션의 새 필드 이름으로 쓸 수 없습니다. 다른 이름을 고르세요.</translation></message>
<message><source>The field {field} of {path} is too narrow for more ids. Widen it, or name another --id-field.</source><translation>{path}의 {field} 필드는 길이가 짧아 ID를 더 담을 수 없습니다. 길이를 늘리거나 --id-field 옵션에 다른 필드를 지정하세요.</translation></message>
<message><source>{count} features of {path} had no id in {field}, or the id of a larger feature, and got new ids. changes.gpkg lists them.</source><translation>{path}의 피처 {count}개는 {field} 필드에 ID가 없거나 더 큰 피처와 ID가 같아 새 ID를 받았습니다. 목록은 changes.gpkg에 있습니다.</translation></message>
<message><source>{count} features of {path} kept their outline, but their value in {field} was not their area in square metres. They got that area.</source><translation>{path}의 피처 {count}개는 윤곽이 그대로이지만 {field} 필드의 값이 제곱미터 면적과 달랐습니다. 값을 그 면적으로 바꾸었습니다.</translation></message>
<message><source>{count} edited values are not in the delivery. Their feature was merged into another, their suspected change was not accepted, or they do not fit a field of {path}.</source><translation>편집한 값 {count}개가 납품물에 들어가지 않았습니다. 해당 피처가 다른 피처에 병합되었거나, 변화 의심 지역을 수락하지 않았거나, 값이 {path}의 필드에 맞지 않습니다.</translation></message>
<message><source>{count} polygons could not be given right angles without changing them too much, and were smoothed.</source><translation>폴리곤 {count}개는 직각화하면 모양이 너무 달라져서 대신 평활화했습니다.</translation></message>
<message><source>The map has too many vertices to join all its sheets, so some polygons end at the edge of {path}. A larger --min-area leaves fewer vertices.</source><translation>꼭짓점이 너무 많아 모든 도엽을 이을 수 없으므로 일부 폴리곤은 {path}의 경계에서 끝납니다. --min-area 값을 키우면 꼭짓점이 줄어듭니다.</translation></message>
<message><source>The final check found {count} faults in the polygons. {path} lists them.</source><translation>최종 점검에서 폴리곤의 결함 {count}건을 찾았습니다. 목록은 {path}에 있습니다.</translation></message>
<message><source>The GDAL library of {path} cannot be used to write the format {format}. Leave out --format, and convert the GeoPackage in QGIS.</source><translation>{path}의 GDAL 라이브러리로는 {format} 형식을 쓸 수 없습니다. --format 옵션을 빼고 QGIS에서 GeoPackage를 변환하세요.</translation></message>
<message><source>{path} cannot hold the field {field}.</source><translation>{path}에는 {field} 필드를 담을 수 없습니다.</translation></message>
<message><source>In {path}, the field {field} is named {name}.</source><translation>{path}에서는 {field} 필드의 이름이 {name}입니다.</translation></message>
<message><source>In {path}, the field {field} has the type {new} instead of {old}.</source><translation>{path}에서는 {field} 필드의 유형이 {old} 대신 {new}입니다.</translation></message>
<message><source>In {path}, {count} values of the field {field} are shortened, rounded or missing.</source><translation>{path}에서는 {field} 필드의 값 {count}개가 잘리거나 반올림되거나 빠졌습니다.</translation></message>
<message><source>{path} does not keep the alias '{alias}' of the field {field}.</source><translation>{path}에는 {field} 필드의 별칭 '{alias}'이(가) 남지 않습니다.</translation></message>
<message><source>{path} does not keep the domain '{domain}' of the field {field}.</source><translation>{path}에는 {field} 필드의 도메인 '{domain}'이(가) 남지 않습니다.</translation></message>
<message><source>In {path}, the curves of {count} features are replaced by short straight segments.</source><translation>{path}에서는 피처 {count}개의 곡선이 짧은 직선 구간으로 바뀌었습니다.</translation></message>
<message><source>In {path}, {count} features have lost their Z values.</source><translation>{path}에서는 피처 {count}개의 Z 값이 사라졌습니다.</translation></message>
<message><source>In {path}, {count} features have lost their M values.</source><translation>{path}에서는 피처 {count}개의 M 값이 사라졌습니다.</translation></message>
<message><source>{path} numbers its features anew. Use --id-field for ids that stay.</source><translation>{path}에서는 피처 번호가 새로 매겨집니다. 바뀌지 않는 ID가 필요하면 --id-field 옵션을 쓰세요.</translation></message>
<message><source>--audit-per-sheet takes the place of --audit. Give only one of them.</source><translation>--audit-per-sheet는 --audit를 대신합니다. 둘 중 하나만 지정하세요.</translation></message>
<message><source>The audit would have {count} points, and the limit is {limit}. Ask for fewer points.</source><translation>표본점이 {count}개가 되어 한도인 {limit}개를 넘습니다. 더 적게 요청하세요.</translation></message>
<message><source>{count} points are too few to cover every class of a sheet. Raise --audit-per-sheet to {needed} or more.</source><translation>표본점 {count}개로는 도엽의 모든 클래스를 다룰 수 없습니다. --audit-per-sheet를 {needed} 이상으로 올리세요.</translation></message>
<message><source>The audit is stratified by class alone, as that of {path} is, so that its answers still count.</source><translation>기존 응답이 계속 유효하도록 {path}의 표본 검사처럼 클래스만으로 층을 나눕니다.</translation></message>
<message><source>Say how many points to add, as in --add 100. The report advises a number.</source><translation>--add 100처럼 추가할 표본점 수를 지정하세요. 필요한 수는 보고서가 알려 줍니다.</translation></message>
<message><source>--sheet names the sheets that get the points, and --undecided finds them. Give only one.</source><translation>--sheet는 표본점을 추가할 도엽을 지정하고 --undecided는 그 도엽을 자동으로 찾습니다. 하나만 지정하세요.</translation></message>
<message><source>{path} has no sheet called '{value}'. Its sheets are: {choices}.</source><translation>{path}에 '{value}' 도엽이 없습니다. 도엽 목록: {choices}.</translation></message>
<message><source>No sheet of {path} is undecided against a target of {target}, so no point was added. A sheet has a verdict once all its points are answered. Check --target, or name a sheet with --sheet.</source><translation>{path}에는 목표 {target} 대비 판단이 보류된 도엽이 없어 표본점을 추가하지 않았습니다. 도엽은 표본점에 모두 답해야 판정됩니다. --target을 확인하거나 --sheet로 도엽을 지정하세요.</translation></message>
<message><source>Only {left} pixels of {path} are left to audit there, so {count} points cannot be added. Ask for fewer.</source><translation>{path}의 해당 범위에는 검사할 픽셀이 {left}개만 남아 표본점 {count}개를 추가할 수 없습니다. 더 적게 요청하세요.</translation></message>
<message><source>The audit of {queue} is stratified by the risk in {path}, which is missing or has changed. Put the original raster back to add points.</source><translation>{queue}의 표본 검사는 {path}의 위험도로 층을 나누었는데, 이 파일이 없거나 바뀌었습니다. 표본점을 추가하려면 원래 래스터를 되돌려 놓으세요.</translation></message>
<message><source>{path} no longer has the pixels that the audit's strata were made from. Put the original rasters back, and try again.</source><translation>{path}의 픽셀이 표본 검사의 층을 만들 때와 다릅니다. 원래 래스터를 되돌려 놓고 다시 시도하세요.</translation></message>
<message><source>Audit points were added to separate copies of {path}, by {first} and by {second}, and the journals were then joined. Only those of {first} count, and an answer that may be about either place counts as unsure. Add points in one shared folder.</source><translation>{first} 님과 {second} 님이 {path}의 서로 다른 사본에 표본점을 추가한 뒤 검수 기록이 합쳐졌습니다. {first} 님의 표본점만 반영하며, 어느 위치에 대한 것인지 알 수 없는 응답은 ‘모름’으로 처리합니다. 표본점은 하나의 공유 폴더에서 추가하세요.</translation></message>
<message><source>The audit points that {reviewer} added to {path} cannot be read. Restore that reviewer's journal from a backup.</source><translation>{reviewer} 님이 {path}에 추가한 표본점을 읽을 수 없습니다. 그 검수자의 검수 기록을 백업에서 복원하세요.</translation></message>
<message><source>'{value}' is not a class's target. Write a class and an accuracy from 0.01 to 0.9999, as in Building=0.9, and name each class once.</source><translation>'{value}' 값은 클래스별 목표가 아닙니다. Building=0.9처럼 클래스와 0.01에서 0.9999 사이의 정확도를 쓰고, 각 클래스는 한 번만 지정하세요.</translation></message>
<message><source>{path} gives no stratum, so each point's mapped class is taken as its stratum. If the sample was drawn in other strata, add a column called stratum.</source><translation>{path}에 층이 없어 각 점의 지도 클래스를 층으로 사용합니다. 다른 층에서 표본을 추출했다면 stratum 열을 추가하세요.</translation></message>
<message><source>{path}, line {line}: '{value}' is left out as a total, but it is not the sum of the other rows. If it is a stratum, rename it. Otherwise check that no stratum is missing.</source><translation>{path}, {line}행: '{value}'을(를) 합계로 보고 제외했지만 다른 행의 합과 다릅니다. 층이라면 이름을 바꾸고, 아니라면 빠진 층이 없는지 확인하세요.</translation></message>
<message><source>{path}, line {line}: '{value}' is counted as a stratum, although it has no point and equals the sum of the other rows. If it is a total, remove that row.</source><translation>{path}, {line}행: '{value}'은(는) 표본점이 없고 다른 행의 합과 같지만 층으로 계산했습니다. 합계라면 그 행을 삭제하세요.</translation></message>
<message><source>{path} holds no samples. Give a layer of points, lines or polygons with a class field, a class raster, or a reviewed queue.</source><translation>{path}에는 샘플이 없습니다. 클래스 필드가 있는 점, 선 또는 폴리곤 레이어나 클래스 래스터, 또는 검수한 대기열을 지정하세요.</translation></message>
<message><source>{path} has the layers {layers}. Name the one with the samples, as in '{path}|layername={example}'.</source><translation>{path}에는 {layers} 레이어가 있습니다. '{path}|layername={example}'처럼 샘플이 있는 레이어를 지정하세요.</translation></message>
<message><source>{path} has no sample with both a geometry and a class. Add samples, or name the field with their classes with --class-field.</source><translation>{path}에는 도형과 클래스를 모두 가진 샘플이 없습니다. 샘플을 추가하거나 --class-field 옵션으로 클래스 필드를 지정하세요.</translation></message>
<message><source>{path} has no correction and no confirmed unit to learn from. Audit answers teach nothing. Review some units first.</source><translation>{path}에는 학습할 수정 내용이나 확인된 단위가 없습니다. 표본 검사의 답은 학습에 쓰이지 않습니다. 먼저 단위를 몇 개 검수하세요.</translation></message>
<message><source>No usable sample of {path} lies on the photos: they are outside them, or contradict each other. Check that the files are of the same place, and that each has the right CRS.</source><translation>{path}의 샘플 중 영상 위에서 쓸 수 있는 것이 없습니다. 영상 밖에 있거나 서로 모순됩니다. 파일이 같은 지역의 것인지, 각각의 좌표계가 올바른지 확인하세요.</translation></message>
<message><source>{path} has samples outside the photos, which are not used: {count} in all, with the feature ids {ids}. If they should count, give their photos too.</source><translation>{path}에 영상 밖의 샘플이 있어 사용하지 않습니다. 모두 {count}개이며 피처 ID는 {ids}입니다. 이 샘플도 쓰려면 해당 영상을 함께 지정하세요.</translation></message>
<message><source>{path} has samples without a class or a geometry, which are not used: {count} in all, with the feature ids {ids}.</source><translation>{path}에 클래스나 도형이 없는 샘플이 있어 사용하지 않습니다. 모두 {count}개이며 피처 ID는 {ids}입니다.</translation></message>
<message><source>{path} has samples that contradict each other by giving one place two classes: {count} in all, with the feature ids {ids}. The smaller sample counts there, or neither if they are equally large. Correct them if that is not meant.</source><translation>{path}에 한 위치를 두 클래스로 지정하여 서로 모순되는 샘플이 있습니다. 모두 {count}개이며 피처 ID는 {ids}입니다. 그 위치에서는 더 작은 샘플을 쓰고, 크기가 같으면 둘 다 쓰지 않습니다. 의도한 것이 아니면 고치세요.</translation></message>
<message><source>{photo} and {other} have no georeferencing, so a sample could lie on either. Add a field called photo to {path}, with the file name of each sample's photo.</source><translation>{photo} 및 {other}에 지리 참조가 없어 샘플이 어느 영상의 것인지 알 수 없습니다. {path}에 photo 필드를 추가하고 각 샘플의 영상 파일 이름을 적으세요.</translation></message>
<message><source>Samples where the photo has no data are not used: {count} in all.</source><translation>영상에 데이터가 없는 곳의 샘플은 사용하지 않습니다. 모두 {count}개입니다.</translation></message>
<message><source>All samples of {path} lie where the photos have no data. Check that each file has the right CRS.</source><translation>{path}의 샘플이 모두 영상에 데이터가 없는 곳에 있습니다. 각 파일의 좌표계가 올바른지 확인하세요.</translation></message>
<message><source>The samples of {path} on the photos all have the class {name}. Add samples of at least one other class, such as what surrounds it.</source><translation>영상 위에 있는 {path}의 샘플이 모두 {name} 클래스입니다. 그 주변처럼 다른 클래스의 샘플을 하나 이상 추가하세요.</translation></message>
<message><source>{path} has samples of classes that the legend lacks, which are not used: {names}. To keep them, give a class of the legend the same name, or list the old code in its aliases.</source><translation>{path}에 범례에 없는 클래스의 샘플이 있어 사용하지 않습니다: {names}. 이 샘플을 사용하려면 범례의 클래스에 같은 이름을 붙이거나 그 클래스의 aliases에 이전 코드를 적으세요.</translation></message>
<message><source>{path} has the code {code} for {name}, and another file of samples has it for {other}. Use the same codes in both, or name the field with the classes' names with --class-field.</source><translation>{path}에서는 코드 {code}이(가) {name}이지만 다른 샘플 파일에서는 {other}입니다. 두 파일에 같은 코드를 쓰거나 --class-field로 클래스 이름이 든 필드를 지정하세요.</translation></message>
<message><source>These classes of the legend have no samples, so the model will never map them: {names}. Add samples of them.</source><translation>범례의 다음 클래스에는 샘플이 없어 모델이 지도에 표시하지 않습니다: {names}. 이 클래스의 샘플을 추가하세요.</translation></message>
<message><source>These classes need more samples, because they have few or are often confused in cross-validation: {names}. Add some in other parts of the photos.</source><translation>다음 클래스는 샘플이 적거나 교차 검증에서 자주 혼동되므로 샘플이 더 필요합니다: {names}. 영상의 다른 곳에 샘플을 추가하세요.</translation></message>
<message><source>{path} is an ONNX model or takes only one size of picture, so it cannot be built on. Leave --model out, or give its map as the samples.</source><translation>{path}은(는) ONNX 모델이거나 한 가지 크기의 영상만 받으므로 기반 모델로 쓸 수 없습니다. --model 옵션을 빼거나, 이 모델의 지도를 샘플로 지정하세요.</translation></message>
<message><source>{path} has the code {code} for {name}, and the model to build on has it for another class. Give --legend with the classes of the new model.</source><translation>{path}에서는 코드 {code}이(가) {name}이지만 기반 모델에서는 다른 클래스입니다. --legend 옵션으로 새 모델의 클래스를 지정하세요.</translation></message>
<message><source>{path} was made by maptriage teach, and has no layers to train. Give it to maptriage teach as --model, with more samples.</source><translation>{path}은(는) maptriage teach로 만든 모델이어서 학습할 층이 없습니다. 샘플을 더 준비하여 maptriage teach에 --model 옵션으로 지정하세요.</translation></message>
<message><source>{path} is a photo, but a dataset is a folder of photos and labels, or a manifest. To learn from one photo and a few samples, use maptriage teach.</source><translation>{path}은(는) 영상이지만, 데이터셋은 영상과 라벨이 든 폴더나 매니페스트여야 합니다. 영상 한 장과 샘플 몇 개로 학습하려면 maptriage teach를 사용하세요.</translation></message>
<message><source>The validation labels have no pixel of {names}, so the validation mIoU and the choice of the best epoch say nothing about these classes. Add validation tiles that have them.</source><translation>검증 라벨에 {names}의 픽셀이 없어 검증 mIoU와 최적 에포크 선택에 이 클래스가 반영되지 않습니다. 이 클래스가 있는 검증 타일을 추가하세요.</translation></message>
<message><source>{path} is mapped with pixels of {found} m, but {model} was taught on pixels of {taught} m, so the map may be poor. Leave --resolution out, or teach with samples on this photo.</source><translation>{path}은(는) {found} m 픽셀로 분류되지만 {model}은(는) {taught} m 픽셀로 가르친 모델이어서 지도가 부정확할 수 있습니다. --resolution 옵션을 빼거나 이 영상의 샘플로 가르치세요.</translation></message>
<message><source>{path} has {found} bands, but {model} was taught on photos with {taught}. If it is another kind of photo, the map may be poor. Check --bands, or teach with samples on this photo.</source><translation>{path}의 밴드는 {found}개이지만 {model}은(는) 밴드가 {taught}개인 영상으로 가르친 모델입니다. 다른 종류의 영상이면 지도가 부정확할 수 있습니다. --bands 옵션을 확인하거나 이 영상의 샘플로 가르치세요.</translation></message>
<message><source>The colours of {path} are unlike those of the photos that {model} was taught on, so the map may be poor and its risk too low. Add samples on this photo with maptriage teach, and give the model as --model.</source><translation>{path}의 색이 {model}을(를) 가르칠 때 쓴 영상과 달라 지도가 부정확하고 위험도가 너무 낮게 나올 수 있습니다. maptriage teach로 이 영상의 샘플을 추가하고, 이 모델을 --model 옵션으로 지정하세요.</translation></message>
<message><source>{path} has no tiles. Give a folder with image/ and label/, or one with train/, val/ and test/ that hold those. For any other layout, give a manifest: a CSV file with the columns image and label.</source><translation>{path}에 타일이 없습니다. image/와 label/이 있는 폴더나, 이들을 담은 train/, val/, test/가 있는 폴더를 지정하세요. 그 밖의 구조라면 매니페스트(image와 label 열이 있는 CSV 파일)를 지정하세요.</translation></message>
<message><source>{path} has more than {limit} tiles. Join them into larger ones, or leave some out.</source><translation>{path}의 타일이 {limit}개를 넘습니다. 더 큰 타일로 합치거나 일부를 빼세요.</translation></message>
<message><source>{path} has no {folder} partition. Add {folder}/image and {folder}/label, or make a manifest with maptriage split.</source><translation>{path}에 {folder} 파티션이 없습니다. {folder}/image 및 {folder}/label 폴더를 추가하거나 maptriage split 명령으로 매니페스트를 만드세요.</translation></message>
<message><source>The {partition} partition has no labelled pixel on its photos. Check its labels, such as {path}.</source><translation>{partition} 파티션의 영상에는 라벨이 있는 픽셀이 없습니다. {path} 등의 라벨을 확인하세요.</translation></message>
<message><source>{path} has no {folder} that pairs with it by name. If there is one under another name or in another folder, give a manifest: a CSV file with the columns image and label.</source><translation>{path}과(와) 이름으로 짝지어지는 {folder} 파일이 없습니다. 다른 이름이나 다른 폴더에 있다면 매니페스트(image와 label 열이 있는 CSV 파일)를 지정하세요.</translation></message>
<message><source>{first} and {second} could both hold the {folder} files. Rename the right one to {folder}, or give a manifest: a CSV file with the columns image and label.</source><translation>{first}과(와) {second} 모두 {folder} 파일의 폴더일 수 있습니다. 맞는 폴더의 이름을 {folder}(으)로 바꾸거나 매니페스트(image와 label 열이 있는 CSV 파일)를 지정하세요.</translation></message>
<message><source>Photos and labels are paired by the part that their names share, such as {image} with {label}. If that is wrong, give a manifest: a CSV file with the columns image and label.</source><translation>{image}과(와) {label}처럼 이름의 공통 부분으로 영상과 라벨을 짝지었습니다. 틀렸다면 매니페스트(image와 label 열이 있는 CSV 파일)를 지정하세요.</translation></message>
<message><source>{path}, line {line}: '{value}' is no partition. Write train, val or test.</source><translation>{path}, {line}행: '{value}' 값은 파티션이 아닙니다. train, val 또는 test를 입력하세요.</translation></message>
<message><source>{path}, line {line}: {tile} is in line {other} too. Remove one.</source><translation>{path}, {line}행: {tile} 타일이 {other}행에도 있습니다. 하나를 제거하세요.</translation></message>
<message><source>{path}, line {line}: '{value}' is not a clear coordinate. Give x and y as plain numbers, with a point for decimals.</source><translation>{path}, {line}행: '{value}' 값은 명확한 좌표가 아닙니다. x와 y에는 숫자만 입력하고, 소수점에는 마침표를 쓰세요.</translation></message>
<message><source>--sheet-pattern cannot be '{value}' ({cause}). Give a regular expression.</source><translation>--sheet-pattern에 '{value}' 값은 쓸 수 없습니다({cause}). 정규 표현식을 입력하세요.</translation></message>
<message><source>--sheet-pattern finds no sheet or region in the name of {path}. Correct one of them.</source><translation>--sheet-pattern 값으로는 {path}의 이름에서 도엽이나 권역을 찾을 수 없습니다. 패턴이나 파일 이름을 고치세요.</translation></message>
<message><source>{path} has no known place, which a grid needs. Georeference it, or give x and y in a manifest.</source><translation>격자에 필요한 {path}의 위치를 알 수 없습니다. 지리 참조하거나 매니페스트에 x와 y를 입력하세요.</translation></message>
<message><source>The tiles of {path} have no known place, so there is no partition map. Give x and y in a manifest.</source><translation>{path}의 타일 위치를 알 수 없어 파티션 지도를 만들지 않습니다. 매니페스트에 x와 y를 입력하세요.</translation></message>
<message><source>{path} and {other} are on one sheet, {sheet}, but in two partitions. Keep a sheet in one, as maptriage split does.</source><translation>{path} 및 {other} 파일은 같은 도엽({sheet})에 있지만 파티션이 서로 다릅니다. maptriage split 명령처럼 한 도엽은 한 파티션에만 두세요.</translation></message>
<message><source>Screening leaves too few sheets of {path}. It dropped {reasons}. Screen less strictly, or give --legend if 255 or nodata is a class.</source><translation>타일 선별 후 {path}에 남은 도엽이 너무 적습니다. 제외 내역: {reasons}. 선별 기준을 완화하세요. 255나 NoData가 클래스라면 --legend 옵션을 지정하세요.</translation></message>
<message><source>Each file of {path} counts as a sheet, so neighbouring tiles may fall in different partitions and flatter the test. Group them with --sheet-grid or --sheet-pattern.</source><translation>{path}의 파일을 각각 하나의 도엽으로 간주하므로, 이웃한 타일이 서로 다른 파티션에 들어가 테스트 성능이 부풀려질 수 있습니다. --sheet-grid 또는 --sheet-pattern 옵션으로 묶으세요.</translation></message>
<message><source>Most sheets of {path}, such as {sheet}, are in several regions, and each counts once. If they are numbered within each region, give them names of their own.</source><translation>{sheet} 등 {path}의 도엽 대부분이 여러 권역에 걸쳐 있으며, 각각 한 번만 집계됩니다. 도엽 번호를 권역마다 따로 매겼다면 서로 다른 이름을 붙이세요.</translation></message>
<message><source>The manifest gives x and y for other tiles, but not for {path}. Fill them in for all, or for none.</source><translation>매니페스트에 다른 타일의 x와 y는 있지만 {path}의 값은 없습니다. 모두 입력하거나 모두 비워 두세요.</translation></message>
<message><source>The manifest's x and y are small whole numbers, so they are not taken as places. Give metres, or degrees with decimals.</source><translation>매니페스트의 x와 y가 작은 정수여서 위치로 간주하지 않습니다. 미터 단위나 소수점이 있는 도 단위로 입력하세요.</translation></message>
<message><source>No polygon of {path} touches a photo. Its CRS is read as {crs}. Save it with its true CRS.</source><translation>{path}의 어느 폴리곤도 영상과 겹치지 않습니다. 읽어 들인 좌표계는 {crs}입니다. 실제 좌표계로 저장하세요.</translation></message>
<message><source>{path} has {count} usable sheet(s), and the split needs {needed}. Add tiles, make smaller sheets with --sheet-grid, or screen less strictly.</source><translation>{path}에서 사용할 수 있는 도엽은 {count}개이지만, 분할에는 {needed}개가 필요합니다. 타일을 추가하거나, --sheet-grid 옵션으로 도엽을 더 작게 만들거나, 선별 기준을 완화하세요.</translation></message>
<message><source>--test-share and --val-share leave no sheets for training. Lower them.</source><translation>--test-share 및 --val-share 값이 커서 학습에 쓸 도엽이 남지 않습니다. 값을 줄이세요.</translation></message>
<message><source>{path} has the fields: {fields}. Name the one with the class in --label-field.</source><translation>{path}의 필드는 다음과 같습니다: {fields}. 클래스가 담긴 필드를 --label-field에 지정하세요.</translation></message>
<message><source>{path} has more than {limit} polygons. Give each photo a file of its own.</source><translation>{path}의 폴리곤이 {limit}개를 넘습니다. 영상마다 파일을 따로 만드세요.</translation></message>
<message><source>The legend has no background class for what {path} leaves uncovered. Mark one, or leave --uncovered out.</source><translation>{path}에서 폴리곤이 덮지 않는 곳에 부여할 배경 클래스가 범례에 없습니다. 배경 클래스를 지정하거나 --uncovered 옵션을 빼세요.</translation></message>
<message><source>{path} is a {found}, and fine-tuning keeps that. Leave --architecture and --backbone out.</source><translation>{path} 모델의 구조는 {found}이며, 미세 조정해도 그대로 유지됩니다. --architecture 및 --backbone 옵션을 빼세요.</translation></message>
<message><source>{path} is the same picture as {other}, so validation would be meaningless. Remove one.</source><translation>{path} 및 {other} 파일이 같은 영상이어서 검증이 무의미해집니다. 하나를 제거하세요.</translation></message>
<message><source>The class '{name}' has no pixel in the training partition, so the model will not learn it.</source><translation>학습 파티션에 '{name}' 클래스의 픽셀이 없어 모델이 이 클래스를 학습하지 못합니다.</translation></message>
<message><source>The loss stopped being finite in epoch {epoch}. Lower --learning-rate.</source><translation>에포크 {epoch}에서 손실이 유한한 값을 벗어났습니다. --learning-rate 값을 줄이세요.</translation></message>
<message><source>The best temperature is at its bound, {value}. The model fits the validation scenes poorly, so do not trust its expected errors.</source><translation>최적 온도가 한계값({value})에 걸렸습니다. 모델이 검증 영상에 잘 맞지 않으므로 예상 오류를 신뢰하지 마세요.</translation></message>
<message><source>There are more than {limit} models, variants and folders of predictions. Evaluate them in groups.</source><translation>모델과 변형, 예측 폴더가 {limit}개를 넘습니다. 나누어 평가하세요.</translation></message>
<message><source>--flips needs a model, since stored predictions cannot be made again. Add a --model.</source><translation>저장된 예측은 다시 만들 수 없으므로 --flips 옵션에는 모델이 필요합니다. --model 옵션을 추가하세요.</translation></message>
<message><source>--ensemble needs two models or more. Give --model for each.</source><translation>--ensemble 옵션에는 모델이 둘 이상 필요합니다. 모델마다 --model 옵션을 주세요.</translation></message>
<message><source>{path} has more than {limit} sheets to score. Group its tiles with --sheet-pattern, --sheet-grid or a manifest.</source><translation>{path}에서 평가할 도엽이 {limit}개를 넘습니다. --sheet-pattern, --sheet-grid 또는 매니페스트로 타일을 묶으세요.</translation></message>
<message><source>{path} has the class codes {found}, and the evaluation has {wanted}. Evaluate it on its own.</source><translation>{path}의 클래스 코드는 {found}이지만, 이 평가의 클래스 코드는 {wanted}입니다. 따로 평가하세요.</translation></message>
<message><source>{path} has no prediction for {tile}. Add {name}_probabilities.tif, as segment --probabilities writes it.</source><translation>{path}에 {tile}의 예측 결과가 없습니다. segment --probabilities 명령이 저장하는 형식의 {name}_probabilities.tif 파일을 추가하세요.</translation></message>
<message><source>{path} has {count} band(s) for {classes} classes. Give one band of probabilities for each class of the legend.</source><translation>클래스는 {classes}개인데 {path}의 밴드는 {count}개입니다. 범례의 클래스마다 확률 밴드를 하나씩 지정하세요.</translation></message>
<message><source>{path} has negative values. Give probabilities, not logits, and name any fill value with --nodata.</source><translation>{path}에 음수 값이 있습니다. 로짓이 아닌 확률을 지정하고, 채움 값은 --nodata로 지정하세요.</translation></message>
<message><source>The bands of {path} sum to anything from {least} to {most}. Give probabilities, not a picture.</source><translation>{path}의 밴드 합이 {least}부터 {most}까지 제각각입니다. 그림이 아닌 확률을 지정하세요.</translation></message>
<message><source>{path} has the bands {found}, and the legend has {wanted}. Name the bands after the classes.</source><translation>{path}의 밴드는 {found}이지만, 범례의 클래스는 {wanted}입니다. 밴드 이름을 클래스에 맞추세요.</translation></message>
<message><source>{path} has a {measure} outside 0 to {limit}. Scale it, or give it the probabilities' nodata.</source><translation>{path}에 0~{limit} 범위를 벗어난 {measure} 값이 있습니다. 값의 범위를 조정하거나 확률 래스터와 같은 NoData를 지정하세요.</translation></message>
<message><source>The code {value} is {name} in {path}, and {other} in the dataset's legend. Check that the model fits these labels.</source><translation>코드 {value}의 클래스가 {path}에서는 {name}, 데이터셋의 범례에서는 {other}입니다. 모델이 이 라벨에 맞는지 확인하세요.</translation></message>
<message><source>{path} has no prediction for {share} of the labelled pixels, and its figures leave those out. Check the nodata of the photos and predictions.</source><translation>{path}에는 라벨이 있는 픽셀 중 {share}의 예측 결과가 없어, 해당 픽셀은 평가 수치에서 제외됩니다. 영상과 예측 결과의 NoData를 확인하세요.</translation></message>
<message><source>{path} is from another model than the other rasters in {folder}. Give each model a folder.</source><translation>{path} 파일은 {folder}의 나머지 래스터와 다른 모델로 만든 것입니다. 모델마다 폴더를 따로 두세요.</translation></message>
<message><source>{path} has no temperature, and lacks a validation partition, or a prediction for one of its tiles, to fit one on. The calibrated figures are left empty.</source><translation>{path}에 온도가 없으며, 온도를 추정할 검증 파티션이 없거나 그 타일 중 일부의 예측 결과가 없습니다. 보정 후 수치는 비워 둡니다.</translation></message>
<message><source>{path} gives no {measure}, so the paper's review analyses rank by {other}.</source><translation>{path}에 {measure} 척도가 없어, 논문의 검수 분석은 {other} 척도로 순위를 매깁니다.</translation></message>
<message><source>The models do not cover the same pixels, so their figures are not strictly comparable. Check the nodata of the predictions.</source><translation>모델마다 예측한 픽셀이 달라 수치를 엄밀하게 비교할 수 없습니다. 예측 결과의 NoData를 확인하세요.</translation></message>
<message><source>The work on {path} failed unexpectedly ({cause}). Check the file, and report this if it is sound.</source><translation>{path} 작업이 예기치 않게 실패했습니다({cause}). 파일을 확인하고, 파일에 이상이 없으면 이 오류를 알려 주세요.</translation></message>
<message><source>--scheduler needs Dask, which the Python {path} cannot load ({cause}). In MapTriage's folder, run: pip install ".[cluster]"</source><translation>--scheduler 옵션에는 Dask가 필요한데 Python {path}에서 불러올 수 없습니다({cause}). MapTriage 폴더에서 실행하세요: pip install ".[cluster]"</translation></message>
<message><source>--scheduler cannot be '{value}'. Give the address that dask scheduler prints, as tcp://host:8786.</source><translation>--scheduler 값은 '{value}'일 수 없습니다. dask scheduler가 출력하는 주소를 tcp://host:8786 형식으로 주세요.</translation></message>
<message><source>No Dask scheduler answers at {address} ({cause}). Start one with dask scheduler, or check the firewall and the address. Its usual port is 8786.</source><translation>{address}에서 Dask 스케줄러가 응답하지 않습니다({cause}). dask scheduler로 시작하거나 방화벽과 주소를 확인하세요. 보통 포트는 8786입니다.</translation></message>
<message><source>The scheduler at {address} stopped answering. Start it again and repeat the command. Finished rasters are kept.</source><translation>{address}의 스케줄러가 응답을 멈췄습니다. 다시 시작한 뒤 명령을 반복하세요. 완성된 래스터는 남아 있습니다.</translation></message>
<message><source>The scheduler at {address} has had no worker for {seconds} seconds, or only ones that are paused for lack of memory. Start some with dask worker, and repeat the command.</source><translation>{address}의 스케줄러에 {seconds}초 동안 워커가 없거나, 메모리 부족으로 멈춘 워커만 있습니다. dask worker로 워커를 시작한 뒤 명령을 반복하세요.</translation></message>
<message><source>The Dask process at {address} cannot load MapTriage {version} ({cause}). Install it on the scheduler and on every worker, and start them again.</source><translation>{address}의 Dask 프로세스가 MapTriage {version} 버전을 불러올 수 없습니다({cause}). 스케줄러와 모든 워커에 설치하고 다시 시작하세요.</translation></message>
<message><source>The Dask process at {address} has MapTriage {found}, and this is {version}. Install the same version everywhere, and start the cluster again.</source><translation>{address}의 Dask 프로세스에는 MapTriage {found} 버전이, 여기에는 {version} 버전이 있습니다. 모든 곳에 같은 버전을 설치하고 클러스터를 다시 시작하세요.</translation></message>
<message><source>The worker at {address} cannot see {path}. Keep the inputs, the model and the results on storage that every machine has under the same path.</source><translation>{address}의 워커에서 {path} 경로가 보이지 않습니다. 입력과 모델, 결과를 모든 컴퓨터가 같은 경로로 접근하는 저장소에 두세요.</translation></message>
<message><source>The worker at {address} finds another model under the same name than the first worker did. Leave the model unchanged while a job runs, and keep it on shared storage.</source><translation>{address}의 워커가 같은 이름에서 첫 워커와 다른 모델을 찾았습니다. 작업 중에는 모델을 바꾸지 말고 공유 저장소에 두세요.</translation></message>
<message><source>The worker at {address} is left out. {cause}</source><translation>{address}의 워커를 제외합니다. {cause}</translation></message>
<message><source>The workers at {address} die while they load the model. See their logs, and give them more memory.</source><translation>{address}의 워커가 모델을 불러오다 종료됩니다. 로그를 확인하고 메모리를 늘리세요.</translation></message>
<message><source>{count} workers in turn died while they worked on {path}. See their logs. If memory ran out, give them more, or lower --batch-size or --window.</source><translation>{path} 작업 중에 워커 {count}개가 차례로 종료되었습니다. 로그를 확인하세요. 메모리가 부족했다면 늘리거나 --batch-size 또는 --window 값을 낮추세요.</translation></message>
<message><source>MapTriage's engine is not set up yet. Choose Raster &gt; MapTriage &gt; Set Up Engine, or run the algorithm maptriage:setup.</source><translation>MapTriage 엔진이 아직 설치되지 않았습니다. 래스터 &gt; MapTriage &gt; 엔진 설치를 선택하거나 maptriage:setup 알고리즘을 실행하세요.</translation></message>
<message><source>The engine's Python, {path}, could not be started ({cause}). Set the engine up again, or correct the setting or MAPTRIAGE_PYTHON.</source><translation>엔진의 Python({path})을 시작하지 못했습니다({cause}). 엔진을 다시 설치하거나, 설정 또는 MAPTRIAGE_PYTHON 값을 고치세요.</translation></message>
<message><source>The engine's Python, {path}, is version {version}. Name a Python 3.11 or newer.</source><translation>엔진의 Python({path}) 버전은 {version}입니다. Python 3.11 이상을 지정하세요.</translation></message>
<message><source>The engine's Python, {path}, lacks the package {package}. Repair the engine, or install MapTriage into that Python with pip.</source><translation>엔진의 Python({path})에 {package} 패키지가 없습니다. 엔진을 복구하거나, pip로 그 Python에 MapTriage를 설치하세요.</translation></message>
<message><source>The engine's Python, {path}, cannot load a package ({cause}). Repair the engine, or install the package again.</source><translation>엔진의 Python({path})이 패키지를 불러오지 못합니다({cause}). 엔진을 복구하거나 패키지를 다시 설치하세요.</translation></message>
<message><source>The engine's Python, {path}, stopped with status {status} before it had a result. If memory ran out, lower --batch-size or --window. Its last output was: {output}</source><translation>엔진의 Python({path})이 결과를 내기 전에 종료되었습니다(상태 {status}). 메모리가 부족했다면 --batch-size 또는 --window 값을 줄이세요. 마지막 출력: {output}</translation></message>
<message><source>The engine stopped with status {status}. Nothing is lost, and it starts again when it is next needed. Its last output was: {output}</source><translation>엔진이 상태 {status}(으)로 멈췄습니다. 잃은 것은 없으며 다음에 필요할 때 다시 시작됩니다. 마지막 출력: {output}</translation></message>
<message><source>The engine could not answer the request {request} ({cause}). Nothing is lost. If memory ran out, zoom in. Otherwise report it with the diagnostics.</source><translation>엔진이 {request} 요청에 응답하지 못했습니다({cause}). 잃은 것은 없습니다. 메모리가 부족했다면 확대하세요. 그렇지 않으면 진단 정보와 함께 신고하세요.</translation></message>
<message><source>{path} is not MapTriage's, and a result would go there. Move it, or name that output yourself.</source><translation>결과를 저장할 위치에 MapTriage가 만들지 않은 {path}이(가) 있습니다. 다른 곳으로 옮기거나 해당 산출물의 경로를 직접 지정하세요.</translation></message>
<message><source>The CRS of the layer {name} is set in QGIS only, so the results will not have it. Write it into the file first, with Raster &gt; Projections &gt; Assign Projection.</source><translation>{name} 레이어의 좌표계는 QGIS에만 설정되어 있어 결과에 반영되지 않습니다. 먼저 래스터 &gt; 투영체 &gt; 투영체 적용으로 파일에 좌표계를 기록하세요.</translation></message>
<message><source>The layer {name} is not a raster file. Export it as a GeoTIFF first.</source><translation>{name} 레이어는 래스터 파일이 아닙니다. 먼저 GeoTIFF로 내보내세요.</translation></message>
<message><source>The layer {name} has no natural bounds. Choose the part to map with --extent or --mask.</source><translation>{name} 레이어에는 고유한 범위가 없습니다. --extent 또는 --mask 옵션으로 분류할 부분을 선택하세요.</translation></message>
<message><source>The layer {name} has no pixel size of its own. Set --resolution, in metres.</source><translation>{name} 레이어에는 고유한 픽셀 크기가 없습니다. --resolution 값을 미터 단위로 설정하세요.</translation></message>
<message><source>The layer {name} could not be read ({cause}). Check that QGIS shows it there at this resolution.</source><translation>{name} 레이어를 읽지 못했습니다({cause}). QGIS에서 그 위치가 이 해상도로 표시되는지 확인하세요.</translation></message>
<message><source>The layer {name} gave no picture for {share} of the area, which stays unmapped. If it should have, check the connection and --resolution.</source><translation>{name} 레이어에서 영역 중 {share}의 영상을 받지 못해 그 부분은 분류되지 않습니다. 영상이 있어야 하는 곳이라면 연결 상태와 --resolution 값을 확인하세요.</translation></message>
<message><source>The layer {name} is no file, so the review cannot go beside it. Choose a folder to save in.</source><translation>{name} 레이어는 파일이 아니어서 검수 자료를 같은 폴더에 둘 수 없습니다. 저장할 폴더를 선택하세요.</translation></message>
<message><source>{path} exists already. Choose an empty folder.</source><translation>{path}이(가) 이미 있습니다. 빈 폴더를 선택하세요.</translation></message>
<message><source>The self-test of the engine's Python, {path}, gave a wrong result. Repair the engine, and if that does not help, report it with the diagnostics.</source><translation>엔진의 Python({path})이 자체 테스트에서 잘못된 결과를 냈습니다. 엔진을 복구하고, 그래도 해결되지 않으면 진단 정보와 함께 문제를 알려 주세요.</translation></message>
<message><source>Another QGIS is changing the engine in {path}. Wait until it has finished.</source><translation>다른 QGIS가 {path}의 엔진을 변경하고 있습니다. 끝날 때까지 기다리세요.</translation></message>
<message><source>The engine's packages are not published for {system} on {machine}. Use an existing Python that has them.</source><translation>{machine}의 {system}용 엔진 패키지는 배포되지 않습니다. 패키지가 이미 설치된 Python을 사용하세요.</translation></message>
<message><source>torch has no CUDA build for macOS. Choose the CPU.</source><translation>torch에는 macOS용 CUDA 빌드가 없습니다. CPU를 선택하세요.</translation></message>
<message><source>The engine needs about {size} GB in {path}, and {free} GB are free. Make room, or use an existing Python.</source><translation>엔진을 설치하려면 {path}에 약 {size} GB가 필요하지만 여유 공간은 {free} GB입니다. 공간을 확보하거나 기존 Python을 사용하세요.</translation></message>
<message><source>No Python here has pip, which fetches the installer. Install your system's package of pip, such as python3-pip, and try again.</source><translation>설치 프로그램을 가져오려면 pip가 필요하지만, 이 컴퓨터의 어느 Python에도 없습니다. 시스템의 pip 패키지(예: python3-pip)를 설치한 뒤 다시 시도하세요.</translation></message>
<message><source>pip cannot use QGIS's SOCKS proxy. Set an HTTP proxy, or install from a folder of wheels.</source><translation>pip는 QGIS의 SOCKS 프록시를 사용할 수 없습니다. HTTP 프록시를 지정하거나 wheel 폴더에서 설치하세요.</translation></message>
<message><source>{path} has no wheel of uv. Fill the folder with: python -m pip download -r {requirements}</source><translation>{path}에 uv의 wheel 파일이 없습니다. 다음 명령으로 폴더를 채우세요: python -m pip download -r {requirements}</translation></message>
<message><source>Choose the Python, version 3.11 or newer, that the engine is to use.</source><translation>엔진이 사용할 Python(버전 3.11 이상)을 선택하세요.</translation></message>
<message><source>The set-up failed at the step “{step}”. Check the connection, QGIS's proxy settings or the folder of wheels, and try again. Its last output was: {output}</source><translation>“{step}” 단계에서 설치에 실패했습니다. 연결 상태, QGIS의 프록시 설정 또는 wheel 폴더를 확인한 뒤 다시 시도하세요. 마지막 출력: {output}</translation></message>
<message><source>PyTorch's own index did not give that build, so torch comes from the default index, in about {size} GB.</source><translation>PyTorch 자체 인덱스에서 해당 빌드를 받지 못해 기본 인덱스에서 torch를 가져옵니다(약 {size} GB).</translation></message>
<message><source>The engine is ready, but {path} is used in its place. Clear MAPTRIAGE_PYTHON, or the setting under Processing &gt; Providers &gt; MapTriage.</source><translation>엔진은 준비되었지만 그 대신 {path}이(가) 사용됩니다. MAPTRIAGE_PYTHON 값이나 공간 처리 &gt; 제공자 &gt; MapTriage의 설정을 지우세요.</translation></message>
<message><source>{path} is not a file of samples from the Teach page, or is damaged ({cause}). It is left as it is. Choose another file or folder.</source><translation>{path}은(는) 가르치기 페이지의 샘플 파일이 아니거나 손상되었습니다({cause}). 파일은 그대로 둡니다. 다른 파일이나 폴더를 선택하세요.</translation></message>
<message><source>{path} was changed by another program or another QGIS. That version is kept as {copy}, and yours is saved in its place.</source><translation>다른 프로그램이나 다른 QGIS가 {path}을(를) 변경했습니다. 그 버전은 {copy}(으)로 보관하고 사용자의 버전을 대신 저장했습니다.</translation></message>
<message><source>A class needs a name.</source><translation>클래스에는 이름이 필요합니다.</translation></message>
<message><source>There is a class called {name} already. Choose another name.</source><translation>{name} 클래스가 이미 있습니다. 다른 이름을 선택하세요.</translation></message>
<message><source>The class {name} has the code {value} already. Choose another code.</source><translation>{name} 클래스가 이미 코드 {value}을(를) 쓰고 있습니다. 다른 코드를 선택하세요.</translation></message>
<message><source>A legend holds at most {limit} classes. Remove some first.</source><translation>범례에는 클래스를 최대 {limit}개까지 넣을 수 있습니다. 먼저 일부를 삭제하세요.</translation></message>
<message><source>{path} has no georeferencing, so a click cannot say which of the photos it is on. Teach on one such photo at a time.</source><translation>{path}에 지리 참조가 없어 클릭한 곳이 어느 영상인지 알 수 없습니다. 이런 영상은 한 번에 하나씩 가르치세요.</translation></message>
<message><source>A map needs samples of at least two classes, or of one class if you build on a model. Click on more classes in the photo.</source><translation>지도를 만들려면 두 클래스 이상의 샘플이 필요하며, 모델을 바탕으로 할 때는 한 클래스면 됩니다. 영상에서 다른 클래스도 클릭하세요.</translation></message>
<message><source>The engine needs {oldest} or newer, and this computer has {system}. Nothing was downloaded. Update the system, or map and export on another computer. Reviewing a queue works here without the engine.</source><translation>엔진에는 {oldest} 이상이 필요한데 이 컴퓨터는 {system}입니다. 아무것도 내려받지 않았습니다. 시스템을 업데이트하거나, 지도 제작과 내보내기는 다른 컴퓨터에서 하세요. 검수는 엔진 없이도 여기서 할 수 있습니다.</translation></message>
<message><source>The engine needs Microsoft's Visual C++ Redistributable for x64, version {version} or newer. These of its files are missing or too old: {files}. Ask an administrator to install it from https://aka.ms/vc14/vc_redist.x64.exe. Or set the engine up from an offline bundle, or with conda-forge as the conda channel: both bring their own copy, and need no administrator.</source><translation>엔진에는 x64용 Microsoft Visual C++ 재배포 가능 패키지 {version} 이상이 필요합니다. 다음 파일이 없거나 너무 오래되었습니다: {files}. 관리자에게 https://aka.ms/vc14/vc_redist.x64.exe 설치를 요청하세요. 또는 오프라인 번들로, 아니면 conda 채널을 conda-forge로 지정해서 엔진을 설치하세요. 둘 다 자체 사본을 가져오므로 관리자 권한이 필요 없습니다.</translation></message>
<message><source>No build of torch can use the {gpu}, because they all need compute capability {oldest} or more. A newer driver does not change that. Use the CPU.</source><translation>torch의 모든 빌드는 컴퓨트 성능 {oldest} 이상이 필요하므로 {gpu}을(를) 쓸 수 없습니다. 드라이버를 업데이트해도 달라지지 않습니다. CPU를 쓰세요.</translation></message>
<message><source>torch needs NVIDIA's driver {oldest} or newer for the {gpu}. Update the driver and set the engine up again, or use the CPU.</source><translation>torch가 {gpu}을(를) 쓰려면 NVIDIA 드라이버 {oldest} 이상이 필요합니다. 드라이버를 업데이트하고 엔진을 다시 설치하거나 CPU를 쓰세요.</translation></message>
<message><source>The set-up failed at the step “{step}”, because it does not trust the server's certificate. Have your office's certificate added to the system's store, or name its file in the variable SSL_CERT_FILE. Its last output was: {output}</source><translation>서버의 인증서를 신뢰할 수 없어 “{step}” 단계에서 설치에 실패했습니다. 기관의 인증서를 시스템 저장소에 추가하거나, 환경 변수 SSL_CERT_FILE에 그 파일을 지정하세요. 마지막 출력: {output}</translation></message>
<message><source>The package mirror must be an address that starts with https://, http:// or file://, as for pip's --index-url.</source><translation>패키지 미러는 pip의 --index-url처럼 https://, http:// 또는 file://로 시작하는 주소여야 합니다.</translation></message>
<message><source>The Python {path} does not start, or lacks a part of its standard library ({cause}). Choose another, or leave the choice to the set-up.</source><translation>Python {path}이(가) 시작되지 않거나 표준 라이브러리 일부가 없습니다({cause}). 다른 Python을 고르거나 비워 두세요.</translation></message>
<message><source>The Python {path} is version {version}. The engine needs the usual 64-bit Python, from {oldest} to {newest}. Choose another, or leave the choice to the set-up.</source><translation>Python {path}의 버전은 {version}입니다. 엔진에는 {oldest}부터 {newest}까지의 일반 64비트 Python이 필요합니다. 다른 Python을 고르거나 비워 두세요.</translation></message>
<message><source>QGIS starts the Python {path} as an Intel program, and the engine needs one that is for Apple silicon alone. Choose another, or leave the choice to the set-up.</source><translation>QGIS가 Python {path}을(를) Intel 프로그램으로 시작하는데, 엔진에는 Apple silicon 전용 Python이 필요합니다. 다른 Python을 고르거나 비워 두세요.</translation></message>
<message><source>Neither QGIS nor this computer has a Python that suits the engine, and none could be downloaded. Name your office's mirror of conda-forge as the conda channel, or install from an offline bundle. The last output was: {output}</source><translation>QGIS에도 이 컴퓨터에도 엔진에 맞는 Python이 없고, 내려받지도 못했습니다. conda 채널에 기관의 conda-forge 미러를 지정하거나 오프라인 번들에서 설치하세요. 마지막 출력: {output}</translation></message>
<message><source>Neither QGIS nor this computer has a Python that suits the wheels ({versions}), and a folder of wheels holds none. Install from an offline bundle, which does.</source><translation>QGIS에도 이 컴퓨터에도 wheel에 맞는 Python({versions})이 없고, wheel 폴더에는 Python이 들어 있지 않습니다. Python이 든 오프라인 번들에서 설치하세요.</translation></message>
<message><source>Give either an offline bundle or a folder of wheels, not both.</source><translation>오프라인 번들과 wheel 폴더 중 하나만 지정하세요.</translation></message>
<message><source>{path} is not an offline bundle of MapTriage, or is damaged ({cause}). The engine is as it was. Copy the file again, or make a new one with maptriage bundle.</source><translation>{path}은(는) MapTriage의 오프라인 번들이 아니거나 손상되었습니다({cause}). 엔진은 그대로입니다. 파일을 다시 복사하거나 maptriage bundle로 새로 만드세요.</translation></message>
<message><source>{path} exists. Choose another name, or replace it with --overwrite.</source><translation>{path}이(가) 이미 있습니다. 다른 이름을 고르거나 --overwrite로 바꾸세요.</translation></message>
<message><source>{path} was made by a later version of MapTriage. Update the plugin first.</source><translation>{path}은(는) 더 새로운 MapTriage로 만들었습니다. 먼저 플러그인을 업데이트하세요.</translation></message>
<message><source>{path} is a bundle for {system}, and this computer needs one for {here}. Make that with --system {here}.</source><translation>{path}은(는) {system}용 번들인데 이 컴퓨터에는 {here}용이 필요합니다. --system {here} 옵션으로 만드세요.</translation></message>
<message><source>{path} has the packages of MapTriage {version}, which are not this version's. It is used if it passes the self-test, but a new bundle is safer.</source><translation>{path}에는 이 버전과 다른 MapTriage {version}의 패키지가 들어 있습니다. 자체 테스트를 통과하면 사용하지만, 새 번들이 더 안전합니다.</translation></message>
<message><source>A bundle for {system} cannot be made on Windows, which does not keep that system's links and permissions. Make it on Linux or macOS.</source><translation>Windows는 {system}의 링크와 권한을 보존하지 않으므로 그 번들을 만들 수 없습니다. Linux나 macOS에서 만드세요.</translation></message>
<message><source>{name} is not the id of a model on the Hugging Face hub, such as timm/resnet50.a1_in1k.</source><translation>{name}은(는) timm/resnet50.a1_in1k 같은 Hugging Face 허브의 모델 ID가 아닙니다.</translation></message>
<message><source>These values mean no data, as the layer {name} is set in QGIS: {values}.</source><translation>QGIS의 {name} 레이어 설정에 따라 다음 값을 자료 없음으로 처리합니다: {values}.</translation></message>
<message><source>The layer {name} has its file's nodata value switched off in QGIS, so {value} counts as data.</source><translation>QGIS에서 {name} 레이어는 파일의 자료 없음 값을 사용하지 않도록 설정되어 있어 {value} 값을 자료로 처리합니다.</translation></message>
<message><source>The layer {name} does not have {values} as no data in QGIS, but another layer has. It means no data in all of them.</source><translation>QGIS에서 {name} 레이어는 {values} 값이 자료 없음이 아니지만 다른 레이어에서는 자료 없음입니다. 모든 레이어에서 자료 없음으로 처리합니다.</translation></message>
<message><source>The nodata setting that the layer {name} has in QGIS is not used, and only its file's is. To use it, save the layer with Export &gt; Save As, and set its no data values there.</source><translation>QGIS에서 {name} 레이어에 지정한 자료 없음 설정은 쓰지 않고 파일의 설정만 씁니다. 반영하려면 내보내기 &gt; 다른 이름으로 저장에서 자료 없음 값을 지정해 레이어를 저장하세요.</translation></message>
<message><source>The legend comes from the style of the layer {name}: {classes}. Give --legend to use another.</source><translation>{name} 레이어의 스타일에서 범례를 가져왔습니다: {classes}. 다른 범례를 쓰려면 --legend 옵션을 주세요.</translation></message>
<message><source>The style of the layer {name} is not used as the legend, because its categories are not the values of the class field. Give --legend to name the classes.</source><translation>{name} 레이어의 스타일은 범주가 클래스 필드의 값이 아니어서 범례로 쓰지 않습니다. 클래스 이름을 정하려면 --legend 옵션을 주세요.</translation></message>
<message><source>The styles of the layers {name} and {other} give the value {value} different names. Give them the same style, or give --legend.</source><translation>{name} 레이어와 {other} 레이어의 스타일에서 {value} 값의 이름이 서로 다릅니다. 같은 스타일을 적용하거나 --legend 옵션을 주세요.</translation></message>
<message><source>The classes are read from band {band}, which the style of the layer {name} shows. Set --class-band to read another.</source><translation>{name} 레이어의 스타일이 표시하는 {band}번 밴드에서 클래스를 읽습니다. 다른 밴드를 읽으려면 --class-band 옵션을 지정하세요.</translation></message>
<message><source>The classes are read from the field {field}, which the style of the layer {name} shows. Set --class-field to read another.</source><translation>{name} 레이어의 스타일이 표시하는 {field} 필드에서 클래스를 읽습니다. 다른 필드를 읽으려면 --class-field 옵션을 지정하세요.</translation></message>
<message><source>The layer {name} is read as QGIS has it now, with any filter, unsaved edits and CRS, from a copy: {path}</source><translation>{name} 레이어는 필터, 저장하지 않은 편집 내용, 좌표계를 포함한 QGIS의 현재 상태 그대로 사본에서 읽습니다: {path}</translation></message>
<message><source>The layer {name} is read as {encoding}, which is its data source encoding under Layer Properties &gt; Source.</source><translation>{name} 레이어를 레이어 속성 &gt; 원본에 지정된 데이터 원본 인코딩인 {encoding}(으)로 읽습니다.</translation></message>
<message><source>QGIS cannot read the text in the field {field} of the layer {name}. Choose the right data source encoding under Layer Properties &gt; Source.</source><translation>QGIS가 {name} 레이어의 {field} 필드에 있는 텍스트를 읽지 못합니다. 레이어 속성 &gt; 원본에서 올바른 데이터 원본 인코딩을 고르세요.</translation></message>
<message><source>Carried over from {path}: {corrections} corrections, {verdicts} verdicts and {answers} audit answers.</source><translation>{path}에서 수정 {corrections}건, 판정 {verdicts}건, 표본점 응답 {answers}건을 가져왔습니다.</translation></message>
<message><source>The filter, unsaved edits or CRS of the layer {name} do not apply. The whole queue is read from its file.</source><translation>{name} 레이어의 필터, 저장하지 않은 편집 내용, 좌표계는 적용되지 않습니다. 파일에서 대기열 전체를 읽습니다.</translation></message>
</context>
</TS>
